/* JSON strings. */
#ifndef PL_CLI_JSON_H
#define PL_CLI_JSON_H

#include <stdio.h>

/* Prints the text in quotes. A file name is any bytes; those that are not UTF-8 become U+FFFD. */
void cli_json_string(FILE *out, const char *text);

#endif
