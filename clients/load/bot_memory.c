// Plays Memory Match with perfect recall, alone or in turns.
#include "clients/load/bot.h"

// The notes hold one of these for each card.
typedef struct {
  bool seen, up;
  int face;
} Card;

static Card *cards_of(const Mind *mind, int *count) {
  *count = (int)(mind->notes.length / sizeof(Card));
  return (Card *)(void *)mind->notes.bytes;
}

static void remember(Mind *mind) {
  const cJSON *cards = member(mind->view, "cards"), *card;
  int index = 0, count;
  cJSON_ArrayForEach(card, cards) {
    if (mind->notes.length == (size_t)index * sizeof(Card))
      buffer_add(&mind->notes, &(Card){0}, sizeof(Card));
    Card *known = &cards_of(mind, &count)[index++];
    known->up = cJSON_IsNumber(card);
    if (known->up)
      *known = (Card){true, true, card->valueint};
  }
}

static int hidden_twin(const Card *cards, int count, int index) {
  for (int i = 0; i < count; i++) {
    if (i != index && cards[i].seen && !cards[i].up && cards[i].face == cards[index].face)
      return i;
  }
  return -1;
}

static int choose(const Mind *mind, const cJSON *selected) {
  int count, choice = -1;
  const Card *cards = cards_of(mind, &count);
  if (selected && selected->valueint >= 0 && selected->valueint < count)
    choice = hidden_twin(cards, count, selected->valueint);
  for (int i = 0; !selected && choice < 0 && i < count; i++) {
    if (cards[i].seen && !cards[i].up)
      choice = hidden_twin(cards, count, i);
  }
  for (int i = 0; choice < 0 && i < count; i++) {
    if (!cards[i].seen)
      choice = i;
  }
  return choice;
}

static bool pick(Mind *mind, Buffer *data, Failure *failure) {
  (void)failure;
  const cJSON *selected = member(mind->view, "selected"), *turn = member(mind->view, "turn");
  if (mind->waiting || cJSON_GetArraySize(selected) > 1 || (turn && turn->valueint != mind->seat))
    return true;
  int card = choose(mind, cJSON_GetArrayItem(selected, 0));
  if (card >= 0)
    buffer_printf(data, "{\"card\":%d}", card);
  return true;
}

const Bot memory_bot = {"memory", true, pick, remember};
