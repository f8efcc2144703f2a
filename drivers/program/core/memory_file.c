#include "memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

int memory_file_create(const Text *contents)
{
    const int file = memfd_create(program_name, MFD_CLOEXEC);
    if (file < 0 || (contents && pwrite(file, contents->bytes, contents->length, 0) !=
                                     (ssize_t)contents->length))
        refuse("cannot make a file in memory: %s", strerror(errno));
    return file;
}

Text memory_file_read(int file, const char *name)
{
    lseek(file, 0, SEEK_SET);
    return text_of_descriptor(file, name);
}
