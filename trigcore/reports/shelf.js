"use strict";

const lines = (text) => (text ? text.split("\n") : []);
const figure = (n) => n.toLocaleString("en");

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function readBook(article) {
  const names = [...article.querySelectorAll("h2, .id")].map((name) => name.textContent);
  return {
    article,
    name: names.join("\n").toLowerCase(),
    found: lines(article.dataset.found),
    absent: lines(article.dataset.absent),
    doubt: null,
  };
}

function topicChoices(books) {
  const notAssessed = lines(document.getElementById("not-assessed")?.dataset.topics);
  const counts = new Map(notAssessed.map((topic) => [topic, 0]));
  for (const book of books) {
    for (const topic of book.absent) counts.set(topic, counts.get(topic) ?? 0);
    for (const topic of book.found) counts.set(topic, (counts.get(topic) ?? 0) + 1);
  }
  return [...counts.keys()].sort().map((topic) => {
    const count = counts.get(topic);
    const tally = notAssessed.includes(topic) ? `${count || ""}?` : figure(count);
    const box = element("input", { type: "checkbox", name: "topic", value: topic });
    return element("label", {}, box, topic, " ", element("small", {}, tally));
  });
}

function markUnknown(book, topics) {
  book.doubt?.remove();
  book.doubt = null;
  if (!topics.length) return;
  const lead = element("b", {}, "Unknown:");
  book.doubt = element("p", { className: "gap" }, lead, ` may hold ${topics.join(", ")}.`);
  book.article.querySelector(".findings")?.prepend(book.doubt);
}

// A book that may hold a chosen topic stays on the page in both modes, marked as unknown.
function filter(books, form) {
  const choice = new FormData(form);
  const topics = choice.getAll("topic");
  const wanted = choice.get("mode") === "with";
  const words = choice.get("words").trim().toLowerCase();
  let certain = 0;
  let unknown = 0;
  let unread = 0;
  for (const book of books) {
    const found = topics.some((topic) => book.found.includes(topic));
    const open = found ? [] : topics.filter((topic) => !book.absent.includes(topic));
    const fits = !topics.length || open.length > 0 || found === wanted;
    const shown = fits && book.name.includes(words);
    book.article.hidden = !shown;
    markUnknown(book, shown ? open : []);
    if (!shown) continue;
    if (open.length) unknown += 1;
    else certain += 1;
    if (!book.article.classList.contains("ok")) unread += 1;
  }
  const shown = certain + unknown;
  const all = `${figure(books.length)} book${books.length === 1 ? "" : "s"}`;
  const parts = [shown < books.length ? `${figure(shown)} of ${all}` : all];
  if (topics.length) {
    parts.push(`${figure(certain)} with ${wanted ? "a chosen topic" : "none of them found"}`);
    if (unknown) parts.push(`${figure(unknown)} unknown`);
  } else if (unread) {
    parts.push(`${figure(unread)} not fully assessed`);
  }
  document.getElementById("count").textContent = parts.join(" · ");
  for (const warning of document.querySelectorAll(".warning")) {
    warning.classList.toggle("chosen", topics.includes(warning.dataset.topic));
  }
}

document.addEventListener("DOMContentLoaded", () => {
  const books = [...document.querySelectorAll("article")].map(readBook);
  const form = document.querySelector("form");
  const update = () => filter(books, form);
  document.getElementById("topics").append(...topicChoices(books));
  form.addEventListener("input", update);
  form.addEventListener("reset", () => setTimeout(update)); // the fields reset after the event
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  update();
});
