// Offers to add the selected text to her profile, as a scene that the model missed.
/* global Box, Snapshot, askEngine, element */
/* exported SelectionOffer */
"use strict";

const FEWEST_SELECTED_WORDS = 3; // fewer are being looked up

class SelectionOffer extends Box {
  #isChoosing = false;
  #topics;
  #onAdded;

  /** `topics` gives the names that she can choose from, or none for every label. */
  constructor(topics, onAdded, signal) {
    super();
    this.#topics = topics;
    this.#onAdded = onAdded;
    document.addEventListener("selectionchange", () => this.#offer(), { signal });
    signal.addEventListener("abort", () => this.close());
  }

  close() {
    this.#isChoosing = false;
    super.close();
  }

  #offer() {
    if (this.#isChoosing) return;
    const selection = getSelection();
    const words = selection.toString().trim().split(/\s+/, FEWEST_SELECTED_WORDS);
    if (selection.isCollapsed || words.length < FEWEST_SELECTED_WORDS) return this.close();
    const range = selection.getRangeAt(0).cloneRange();
    const button = this.#button("Add as a missed scene", () => this.#choose(range));
    button.onmousedown = (event) => event.preventDefault(); // keeps the selection
    this.#draw(button);
  }

  async #choose(range) {
    this.#isChoosing = true;
    const own = this.#topics();
    const names = own.length ? own : (await askEngine({ command: "labels" })).labels;
    const options = names.map((name) => element("option", { value: name }, name));
    const topic = element("select", { ariaLabel: "Topic" }, ...options);
    const add = this.#button("Fold it", () => this.#add(range, topic.value));
    this.#draw(
      "This scene holds",
      topic,
      add,
      this.#button("Cancel", () => this.close()),
    );
    topic.focus();
  }

  async #add(range, label) {
    const snapshot = new Snapshot();
    const pieces = snapshot.piecesIn(range);
    if (!pieces.length) throw new Error("The selected text is no longer on the page.");
    const ends = { first: pieces[0].path, last: pieces.at(-1).path };
    const { scene } = await askEngine({ command: "selection", html: snapshot.html, ...ends });
    await askEngine({ command: "add", label, ...scene });
    getSelection().removeAllRanges();
    this.close();
    this.#onAdded();
  }

  #button(label, act) {
    const onclick = async () => {
      try {
        await act();
      } catch (error) {
        const said = element("span", { role: "alert" }, `Not added. ${error.message}`);
        this.#draw(
          said,
          this.#button("Close", () => this.close()),
        );
      }
    };
    return element("button", { onclick }, label);
  }

  #draw(...content) {
    this.section.replaceChildren(...content);
    this.open(null, "brief", "left");
  }
}
