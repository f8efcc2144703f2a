/* RapidJSON's input streams are headers alone, and need nothing of the C++ runtime. */
#include "encoding.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

const char *flag_wide_encoding(const char *bytes, size_t count)
{
    using namespace rapidjson;
    static const char *const names[] = {nullptr, "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    MemoryStream start(bytes, count);
    return names[AutoUTFInputStream<unsigned, MemoryStream>(start).GetType()];
}
