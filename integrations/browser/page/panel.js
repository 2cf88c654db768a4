// The boxes that we draw. Their shadow roots are closed: the reader's topics are not the page's.
/* global counted, element, styleElement */
/* exported Box, Panel */
"use strict";

const KEEP_MS = 500;
const PANEL_STYLE = `
  :host { all: initial !important; display: contents !important; }
  section {
    --tone: var(--soft); --wash: light-dark(#eee9e0, #33302b); --soft: light-dark(#6a6259, #a9a196);
    --line: light-dark(#e3ddd3, #45403a); --card: light-dark(#fffefc, #22201d);
    --ink: light-dark(#26221e, #ece7df);
    color-scheme: light dark; box-sizing: border-box; display: grid; gap: 12px; clear: both;
    max-width: 640px; margin: 16px auto; padding: 16px 20px; overflow-wrap: anywhere;
    border: 1px solid var(--line); border-left: 5px solid var(--tone); border-radius: 10px;
    background: var(--card); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
    box-shadow: 0 2px 12px #0000001a; outline: none; accent-color: light-dark(#4d43a8, #b3abff);
  }
  .pinned, .floating { z-index: 2147483647; max-height: 90vh; overflow-y: auto; }
  .pinned { position: sticky; top: 16px; }
  .floating { position: fixed; top: 16px; right: 16px; width: min(480px, 100vw - 32px); margin: 0; }
  .centred { right: max(16px, 50vw - 320px); top: 5vh; width: min(640px, 100vw - 32px); }
  .brief {
    display: flex; flex-wrap: wrap; align-items: center; top: auto; bottom: 16px; width: auto;
    max-width: calc(100vw - 32px); padding: 6px 8px 6px 14px; font-size: 13px;
  }
  .brief h2 { font: inherit; }
  .brief button, .brief select { padding: 3px 10px; }
  .brief footer small { display: none; }
  .left { right: auto; left: 16px; padding-left: 8px; border-left-width: 1px; border-color: var(--line); }
  .found { --tone: light-dark(#a8401f, #f0977a); --wash: light-dark(#fae9e2, #402720); }
  .doubt { --tone: light-dark(#7a5200, #f2cd77); --wash: light-dark(#fdf1d0, #3a2f14); }
  .clear { --tone: var(--soft); --wash: light-dark(#eee9e0, #33302b); }
  [role="status"] { display: grid; gap: 10px; }
  h2, p, ul { margin: 0; padding: 0; }
  h2 { font: 600 21px/1.25 Charter, Georgia, serif; }
  p.doubt { padding: 8px 12px; border-radius: 6px; background: var(--wash); color: var(--tone); }
  progress { width: 100%; min-width: 80px; }
  ul { display: grid; grid-template-columns: fit-content(40%) auto 1fr; gap: 6px 12px; }
  li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: baseline; }
  b {
    padding: 1px 10px; border-radius: 12px; background: var(--wash); color: var(--tone);
    font-size: 13px; text-align: center; white-space: nowrap;
  }
  small, details { color: var(--soft); font-size: 13px; }
  summary, button { cursor: pointer; }
  footer { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
  footer small { margin-left: auto; }
  button, select {
    padding: 6px 14px; border: 1px solid var(--line); border-radius: 8px;
    background: var(--card); color: inherit; font: inherit;
  }
  button:hover { border-color: var(--soft); }
  .asking button:first-child { border-color: var(--ink); background: var(--ink); color: var(--card); }`;

class Box {
  #keeper;
  holder = element("trigcore-panel", {});
  section = element("section", { ariaLabel: "trigcore", tabIndex: -1 });
  shadow = this.holder.attachShadow({ mode: "closed" });

  constructor() {
    this.shadow.append(styleElement(PANEL_STYLE), this.section);
  }

  /** Stands before `anchor`, or floats over the page if there is none. */
  open(anchor, ...classes) {
    this.section.className = [!anchor && "floating", ...classes].filter(Boolean).join(" ");
    const place = () => {
      // Outside an open dialog nothing can be clicked.
      const parent = document.querySelector("dialog:modal") ?? document.documentElement;
      if (anchor && this.holder.parentNode !== anchor.parentNode) anchor.before(this.holder);
      if (!anchor && this.holder.parentNode !== parent) parent.prepend(this.holder);
    };
    place();
    // A page that redraws itself may remove the box, and with it her only way past the veil.
    clearInterval(this.#keeper);
    this.#keeper = setInterval(place, KEEP_MS);
  }

  close() {
    clearInterval(this.#keeper);
    this.holder.remove();
  }
}

/** The box that holds the answer. */
class Panel extends Box {
  #answer = element("div", { role: "status" });
  #progress = element("progress", { ariaLabel: "Progress" });
  #buttons = element("footer", {});
  #drawn;

  constructor() {
    super();
    this.section.append(this.#answer, this.#buttons);
  }

  /** `actions` maps each button's label to what it does. `look` holds classes of the style. */
  show(summary, actions, anchor, ...look) {
    this.open(anchor, summary.tone, ...look);
    // A page that keeps changing must not move her focus, nor be announced again and again.
    const drawn = JSON.stringify([summary, Object.keys(actions)]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const { tone, headline, gaps = [], cautions = [], rows = [], others = [], footnote } = summary;
    const hadFocus = this.shadow.activeElement;
    this.#progress.removeAttribute("value");
    const content = [
      element("h2", {}, headline),
      tone === "waiting" && this.#progress,
      ...[...gaps, ...cautions].map((text) => element("p", { className: "doubt" }, text)),
      rows.length && element("ul", {}, ...rows.map(Panel.#row)),
      others.length && Panel.#others(others),
      footnote && element("small", {}, footnote),
    ];
    this.#answer.replaceChildren(...content.filter(Boolean));
    this.#buttons.replaceChildren(
      ...Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label)),
      element("small", {}, "trigcore"),
    );
    if (hadFocus) this.focus();
  }

  setProgress(share) {
    this.#progress.value = share;
  }

  focus() {
    this.section.focus({ preventScroll: true });
  }

  static #row({ topic, tone, answer, detail }) {
    const cells = [
      element("span", {}, topic),
      element("b", {}, answer),
      element("small", {}, detail),
    ];
    return element("li", { className: tone }, ...cells);
  }

  // Folded, because a warning that the reader did not ask for is a spoiler.
  static #others(labels) {
    const summary = element(
      "summary",
      {},
      `${counted(labels.length, "other warning")}, not folded`,
    );
    return element("details", {}, summary, labels.join(", "));
  }
}
