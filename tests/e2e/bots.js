// Players for tests, on the harness's clients.

/** Plays Memory Match to its end, remembering what it sees. `seats` has a client for each seat. */
export async function solveMemory(seats) {
  const faces = new Map();
  const [observer] = seats;

  async function pick(client, card) {
    const seq = client.input({ card });
    await client.next('state', (state) => state.seq >= seq);
    faces.set(card, client.view.cards[card]);
  }

  for (let moves = 0; ; moves++) {
    const view = await observer.until((now) => now.moves === moves && now.selected.length === 0);
    const hidden = [...view.cards.keys()].filter((card) => view.cards[card] === null);
    if (hidden.length === 0) return;
    const unseen = hidden.filter((card) => !faces.has(card));
    const twinOf = (card) =>
      hidden.find(
        (other) => other !== card && faces.has(other) && faces.get(other) === faces.get(card),
      );
    const first = hidden.find((card) => twinOf(card) !== undefined) ?? unseen.shift();
    const client = seats[view.turn ?? 0];
    await pick(client, first);
    await pick(client, twinOf(first) ?? unseen[0]);
  }
}
