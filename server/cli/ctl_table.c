#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/ctl.h"
#include "proto/memory.h"

enum { MAX_COLUMNS = 12 };

// Users' text must not reach the terminal as a command.
static void add_printable(Buffer *cell, const char *text) {
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
    buffer_add_byte(cell, c1_control || iscntrl(*at) ? ' ' : (char)*at);
    at += c1_control;
  }
}

// `path` is what is left of a column's name, or "".
static void add_value(Buffer *cell, const cJSON *value, const char *path) {
  size_t length = strcspn(path, ".");
  if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
    for (const cJSON *child = value->child; child; child = child->next) {
      if (length && child->string) {
        if (strlen(child->string) == length && strncmp(child->string, path, length) == 0)
          add_value(cell, child, path + length + (path[length] == '.'));
        continue;
      }
      buffer_add_text(cell, child == value->child ? "" : ", ");
      if (child->string) {
        add_printable(cell, child->string);
        buffer_add_byte(cell, '=');
      }
      add_value(cell, child, path);
    }
  } else if (cJSON_IsString(value)) {
    add_printable(cell, value->valuestring);
  } else if (cJSON_IsNumber(value)) {
    double number = value->valuedouble;
    buffer_printf(cell, "%.*f", number == value->valueint ? 0 : 2, number);
  } else if (cJSON_IsBool(value)) {
    buffer_add_text(cell, cJSON_IsTrue(value) ? "yes" : "no");
  }
}

static int character_count(const char *text) {
  int count = 0;
  for (; *text; text++)
    count += (*text & 0xc0) != 0x80;
  return count;
}

// Prints a row, or the heading if it is NULL. When `measuring`, it only widens `widths`.
static void print_row(const cJSON *row, char **columns, int *widths, bool measuring) {
  Buffer cell = {0};
  for (int i = 0; columns[i]; i++) {
    cell.length = 0;
    if (row)
      add_value(&cell, row, columns[i]);
    else
      buffer_add_text(&cell, strchr(columns[i], '.') ? strchr(columns[i], '.') + 1 : columns[i]);
    const char *text = cell.length ? buffer_text(&cell) : "-";
    int width = character_count(text);
    if (measuring)
      widths[i] = width > widths[i] ? width : widths[i];
    else if (columns[i + 1])
      printf("%s%*s", text, widths[i] - width + 2, "");
    else
      puts(text);
  }
  buffer_free(&cell);
}

void ctl_print_table(const cJSON *rows, const char *columns) {
  char *names = string_copy(columns), *rest = names, *split[MAX_COLUMNS + 1] = {0};
  for (int i = 0; i < MAX_COLUMNS; i++)
    split[i] = strsep(&rest, " ");
  int widths[MAX_COLUMNS] = {0};
  for (int pass = 0; pass < 2; pass++) {
    print_row(NULL, split, widths, pass == 0);
    for (const cJSON *row = rows->child; row; row = row->next)
      print_row(row, split, widths, pass == 0);
  }
  free(names);
}
