#include "cli/escape.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of the well-formed UTF-8 character at `s`, or 0. */
static size_t utf8_length(const unsigned char *s) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*s < 0x80) return 1;
  size_t length = *s >= 0xf8 ? 0 : *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : *s >= 0xc0 ? 2 : 0;
  uint32_t code = *s & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((s[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (s[i] & 0x3fU);
  }
  bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void cli_json_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *s = (const unsigned char *)text; *s;) {
    size_t length = utf8_length(s);
    if (!length)
      fputs("\\ufffd", out);
    else if (*s == '"' || *s == '\\')
      fprintf(out, "\\%c", *s);
    else if (*s < ' ')
      fprintf(out, "\\u%04x", *s);
    else
      fwrite(s, 1, length, out);
    s += length ? length : 1;
  }
  fputc('"', out);
}

void cli_xml_text(FILE *out, const char *text) {
  for (const unsigned char *s = (const unsigned char *)text; *s;) {
    size_t length = utf8_length(s);
    bool no_character = length == 3 && s[0] == 0xef && s[1] == 0xbf && s[2] >= 0xbe;
    if (!length || no_character || *s < ' ')
      fputs("&#xfffd;", out);
    else if (*s == '<' || *s == '>' || *s == '&' || *s == '"')
      fprintf(out, "&#%d;", *s);
    else
      fwrite(s, 1, length, out);
    s += length ? length : 1;
  }
}
