// Class lists, and through them the CSV reader.
#include "cli/class_list.h"

#include "proto/memory.h"
#include "tests/support/expect_text.h"
#include "text/table.h"

// The names between bars, or the error.
static void assert_reads(const char *csv, const char *expected) {
  ClassList list;
  Failure failure = {0};
  Buffer names = {0};
  if (class_list_parse(&list, "class.csv", csv, strlen(csv), &failure)) {
    for (size_t i = 0; i < list.count; i++)
      buffer_printf(&names, "%s%s", i ? "|" : "", list.people[i].name);
    assert_string_equal(buffer_text(&names), expected);
  } else {
    assert_contains(expected, "class.csv");
    assert_contains(failure.message, expected);
  }
  buffer_free(&names);
  class_list_free(&list);
}

static void every_way_of_saving_gives_the_same_list(void **state) {
  (void)state;
  const char *same[] = {
      "name\nAda King\nZoë Li\n",
      "Ada King\nZoë Li",
      "\xef\xbb\xbfName,Email\r\nAda King,a@example.org\r\nZoë Li,\r\n",
      "sep=;\r\nID;Full Name\r\n1;Ada King\r\n2;Zoë Li\r\n",
      "Class 5b, autumn;;\n;;\n;Vorname;Name\n;Ada;King\n;;\n;Zoë;Li\n;;\n",
      "LAST_NAME\t First-Name \rKing\tAda\r\rLi\tZoë\r",
      "\"Student\",\"Notes\"\n\"Ada\r\nKing\",\"says \"\"hi\"\"\"\n Zoë\u00a0Li ,5\" tall\n",
      "Name,First name\nAda King,Ada\nZoë Li,Zoë\n",
      "Name,Surname\nAda,King\nZoë,Li\n",
      "Name:,Ms Byron\n\nStudent,Name,Room\n1,Ada King,4\n2,Zoë Li,4\n",
      "```csv\nname\nAda King\nZoë Li\n```\n",
      "name,room\nAda King,4\nname,room\nZoë Li,4\n",
  };
  for (size_t i = 0; i < COUNT_OF(same); i++)
    assert_reads(same[i], "Ada King|Zoë Li");
  assert_reads("Name\nKing, Ada\nLi, Zoë\n", "King, Ada|Li, Zoë");
}

static void an_error_names_row_and_column(void **state) {
  (void)state;
  assert_reads("Title\r\n\r\nid,Name\r\n1,Ada\r\n2,\r\n",
               "class.csv: row 5, column B (Name): A name");
  assert_reads("id,name\n7,Ada\n\n7.0,Bo\n",
               "class.csv: row 4, column A (id): row 2 has the same id");
  assert_reads("id,name\n1,King, Ada\n", "class.csv: row 2, column C: there are more cells");
  assert_reads("id,name\n1,\"Ada\n2,Bo\n", "class.csv: row 2, column B (name): a cell that starts");
  assert_reads("name,Full name\nAda,Ada King\n",
               "class.csv: row 1, column B (Full name): means the same as column A");
  assert_reads("Ada,King\nZoë,Li\n", "class.csv: no column has the heading \"name\"");
  assert_reads("name\nZo\xeb\n", "class.csv:2: this is not UTF-8 text; save the file as UTF-8");
  assert_reads("name\n", "class.csv: a list needs from 1");
}

static void namesakes_with_ids_are_different_players(void **state) {
  (void)state;
  const char csv[] = "name,id\nAlex,\nAlex 2,\nALEX,7\n#1,\n";
  ClassList list;
  Failure failure;
  assert_true(class_list_parse(&list, "class.csv", csv, strlen(csv), &failure));
  assert_string_equal(list.people[0].player, "code:alex");
  assert_string_equal(list.people[1].player, "code:alex 2");
  assert_string_equal(list.people[2].player, "code:7");
  assert_string_equal(list.people[3].player, "code:##1");
  class_list_free(&list);
}

static void a_written_cell_is_never_a_formula(void **state) {
  (void)state;
  Buffer out = {0};
  table_write_cell(&out, "=A1&\"x\"");
  table_write_cell(&out, "a-b");
  assert_string_equal(buffer_text(&out), "\"'=A1&\"\"x\"\"\"\"a-b\"");
  buffer_free(&out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_way_of_saving_gives_the_same_list),
      cmocka_unit_test(an_error_names_row_and_column),
      cmocka_unit_test(namesakes_with_ids_are_different_players),
      cmocka_unit_test(a_written_cell_is_never_a_formula),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
