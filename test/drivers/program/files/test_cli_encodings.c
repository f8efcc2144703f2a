/* The encodings of text, as the words that flag fit quotes from a file. */
#include "support/program/cli.h"

#define FIT "flag fit --backend host --response y "

/* The word ends the file, after so many rows of ASCII. */
static void assert_decoded(const char *word, const char *encoding, int rows)
{
    assert_refused(scratch_text("{ printf 'y,x\\r\\n'; yes '1,2\r' | head -n %d; printf 3,%s; } | "
                                "iconv -f UTF-8 -t %s | " FIT "-",
                                rows, word, encoding),
                   scratch_text(":%d: '%s' in column x", rows + 2, word));
}

TEST(one_accent_is_enough_however_late)
{
    const char *const words[] = {"café", "año", "5€", "m²", "Œ"};
    for (size_t k = 0; k < COUNT(words); k++) {
        assert_decoded(words[k], "WINDOWS-1252", 1);
        assert_decoded(words[k], "UTF-8", 1);
    }
    assert_decoded("café", "WINDOWS-1252", 30000);
    assert_decoded("café", "UTF-16BE", 30000);
}

/* Files are read 65536 bytes at a time, which is within the pair of surrogates here. */
TEST(a_character_may_lie_across_two_reads)
{
    assert_decoded("\U0001D465", "UTF-16LE", 6552);
}

TEST(joined_files_may_differ_in_their_encoding)
{
    scratch_file("joined.csv", "\xEF\xBB\xBFy,x\n1,2\n\xEF\xBB\xBF"
                               "2,1\xC2\xA0"
                               "000\n3,2\xA0"
                               "000\n");
    const char *expected = cli(0, "printf 'y,x\\n1,2\\n2,1000\\n3,2000\\n' | " FIT "-").output;
    assert_string_equal(cli(0, FIT "- <joined.csv").output, expected);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(one_accent_is_enough_however_late),
        library_test(a_character_may_lie_across_two_reads),
        library_test(joined_files_may_differ_in_their_encoding),
    };
    return RUN_TESTS(tests, argc, argv);
}
