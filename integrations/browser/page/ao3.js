// On the Archive of Our Own, a work is checked as soon as its page has loaded.
/* global checkPlace */
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("chapters");
  if (!root) return;
  const tags = document.querySelectorAll("dl.work.meta dd:is(.warning, .freeform) a.tag");
  const oneOfSeveral = document.querySelector("li.chapter.entire");
  checkPlace({
    root,
    notStory: ".preface, .landmark",
    tags: [...tags].map((tag) => tag.textContent.trim()),
    name: oneOfSeveral ? "this chapter" : "this story",
    leftOut: `${oneOfSeveral ? "other chapters, " : ""}summaries, notes or images`,
  });
});
