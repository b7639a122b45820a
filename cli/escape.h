/* Users' text, kept as text in JSON and XML. A file name is any bytes; those that are not UTF-8,
 * or that XML forbids, become U+FFFD. */
#ifndef PL_CLI_ESCAPE_H
#define PL_CLI_ESCAPE_H

#include <stdio.h>

/* Prints the text in quotes. */
void cli_json_string(FILE *out, const char *text);

void cli_xml_text(FILE *out, const char *text);

#endif
