#include "text/unicode.h"

#include <assert.h>
#include <stdlib.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "proto/memory.h"

enum {
  NAME_CHARACTERS = 80,
  MARKS_IN_A_ROW = 8, // more than any script or flag needs
  REPLACEMENT = 0xfffd,
  BRAILLE_BLANK = 0x2800,
};

// Returns a negative number for bytes that are not UTF-8.
static UChar32 next_character(const char *text, size_t *offset, size_t length) {
  UChar32 character;
  U8_NEXT(text, *offset, length, character);
  return character;
}

bool unicode_is_valid(const char *text) {
  size_t length = strlen(text);
  for (size_t offset = 0; offset < length;) {
    if (next_character(text, &offset, length) < 0)
      return false;
  }
  return true;
}

bool unicode_check_file(const char *name, const char **bytes, size_t *length, Failure *failure) {
  size_t line = 1;
  for (size_t offset = 0; offset < *length;) {
    UChar32 character = next_character(*bytes, &offset, *length);
    if (character <= 0)
      return FAIL(failure, ERROR_MALFORMED,
                  "%s:%zu: this is not UTF-8 text; save the file as UTF-8 (from a spreadsheet, as "
                  "\"CSV UTF-8\")",
                  name, line);
    line += character == '\n';
  }
  if (*length >= 3 && memcmp(*bytes, "\xef\xbb\xbf", 3) == 0) {
    *bytes += 3;
    *length -= 3;
  }
  return true;
}

void unicode_trim(const char **text, size_t *length) {
  size_t start = 0, end = 0;
  for (size_t offset = 0; offset < *length;) {
    if (!u_isUWhiteSpace(next_character(*text, &offset, *length)))
      end = offset;
    else if (!end)
      start = offset;
  }
  *text += end ? start : 0;
  *length = end ? end - start : 0;
}

static char *normalize(const char *text, const UNormalizer2 *(*get_form)(UErrorCode *)) {
  UErrorCode status = U_ZERO_ERROR;
  const UNormalizer2 *form = get_form(&status);
  int32_t capacity = (int32_t)strlen(text) + 1, length = 0;
  UChar *wide = memory_zeroed((size_t)capacity * sizeof *wide);
  u_strFromUTF8WithSub(wide, capacity, &length, text, -1, REPLACEMENT, NULL, &status);
  UErrorCode overflow = U_ZERO_ERROR;
  capacity = unorm2_normalize(form, wide, length, NULL, 0, &overflow) + 1;
  UChar *normal = memory_zeroed((size_t)capacity * sizeof *normal);
  length = unorm2_normalize(form, wide, length, normal, capacity, &status);
  char *out = memory_zeroed((size_t)capacity * 3);
  u_strToUTF8(out, capacity * 3, NULL, normal, length, &status);
  assert(U_SUCCESS(status));
  free(wide);
  free(normal);
  return out;
}

static bool is_unwanted(UChar32 character) {
  return character < 0 || u_charType(character) == U_CONTROL_CHAR ||
         u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) || character == 0xfeff ||
         character == 0x200b;
}

// Joiners and variation selectors stay: Persian, Indic scripts and emoji need them.
static bool takes_no_room(UChar32 character) {
  return (U_GET_GC_MASK(character) & (U_GC_M_MASK | U_GC_CF_MASK)) || character == BRAILLE_BLANK ||
         u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

// Copies `text` with single spaces and nothing unwanted, and counts the visible characters.
static char *tidy(const char *text, size_t *visible) {
  Buffer out = {0};
  size_t length = strlen(text), marks = 0;
  bool space = false;
  for (size_t start = 0, end = 0; start < length; start = end) {
    UChar32 character = next_character(text, &end, length);
    if (u_isUWhiteSpace(character)) {
      space = out.length > 0;
    } else if (!is_unwanted(character)) {
      marks = takes_no_room(character) ? marks + 1 : 0;
      if (marks > MARKS_IN_A_ROW)
        continue;
      if (space)
        buffer_add_byte(&out, ' ');
      buffer_add(&out, text + start, end - start);
      *visible += !marks;
      space = false;
    }
  }
  return buffer_text(&out);
}

bool unicode_clean_name(const char *text, char name[LIMIT_NAME_BYTES + 1], Failure *failure) {
  size_t visible = 0;
  char *tidied = tidy(text, &visible);
  char *normal = normalize(tidied, unorm2_getNFCInstance);
  size_t length = strlen(normal);
  bool fits = length <= LIMIT_NAME_BYTES && visible <= NAME_CHARACTERS;
  if (fits)
    memcpy(name, normal, length + 1);
  free(tidied);
  free(normal);
  if (!visible)
    return FAIL(failure, ERROR_BAD_NAME, "A name is needed, with at least one visible character.");
  if (!fits)
    return FAIL(failure, ERROR_BAD_NAME,
                "That name is too long: the most is %d characters, in %d bytes.", NAME_CHARACTERS,
                LIMIT_NAME_BYTES);
  return true;
}

// Phones and word processors curl quotes and stretch dashes as they are typed.
static void straighten(char *text) {
  size_t length = strlen(text), kept = 0;
  for (size_t start = 0, end = 0; start < length; start = end) {
    UChar32 character = next_character(text, &end, length);
    if (character >= 0x2018 && character <= 0x201f) {
      text[kept++] = character < 0x201c ? '\'' : '"';
    } else if (u_hasBinaryProperty(character, UCHAR_DASH)) {
      text[kept++] = '-';
    } else {
      memmove(text + kept, text + start, end - start);
      kept += end - start;
    }
  }
  text[kept] = '\0';
}

char *unicode_fold(const char *text) {
  size_t visible = 0;
  char *tidied = tidy(text, &visible);
  char *folded = normalize(tidied, unorm2_getNFKCCasefoldInstance);
  free(tidied);
  straighten(folded);
  return folded;
}
