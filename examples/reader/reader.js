/* global ePub */
import { enableButtons, foldScenes, scenesOf } from "./folds.js";

const port = Number(new URLSearchParams(location.search).get("port") ?? 8744);
const form = document.querySelector("form");
const status = document.querySelector("#status");
let book;

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  book?.destroy();
  book = undefined;
  event.submitter.disabled = true;
  status.textContent = "Checking the book…";
  try {
    status.textContent = await open(form.book.files[0], form.avoid.value);
  } catch (error) {
    status.textContent = `The book is not shown. ${error.message}`;
  }
  event.submitter.disabled = false;
});
document.querySelector("#previous").addEventListener("click", () => book?.rendition.prev());
document.querySelector("#next").addEventListener("click", () => book?.rendition.next());

/** Nothing is shown until its scenes are folded. Returns what to tell the reader. */
async function open(file, avoid) {
  const result = await tag(file, avoid);
  const opened = ePub();
  await opened.open(await file.arrayBuffer());
  await opened.opened;
  await foldScenes(opened, scenesOf(result));
  book = opened;
  const rendition = book.renderTo("book", { width: "100%", height: "100%", flow: "scrolled-doc" });
  rendition.hooks.content.register(enableButtons);
  await rendition.display();
  return describe(result);
}

async function tag(file, avoid) {
  const query = new URLSearchParams({ name: file.name, avoid });
  const response = await fetch(`http://127.0.0.1:${port}/tag/file?${query}`, {
    method: "POST",
    body: file,
  }).catch(() => {
    throw new Error(`Is "trigcore serve --allow-origin ${location.origin}" running?`);
  });
  const result = await response.json();
  if (result.status === "error") throw new Error(result.error.message);
  return result;
}

function describe(result) {
  const answers = Object.entries(result.avoid).map(([topic, { status, chapters }]) => {
    const hasNoPlace = ["found", "possible"].includes(status) && !chapters.length;
    return `${topic}: ${status}${hasNoPlace ? ", with no scene to fold" : ""}.`;
  });
  const gap = result.status === "partial" ? [`Only partly checked. ${result.error.message}`] : [];
  return [...gap, ...answers].join(" ");
}
