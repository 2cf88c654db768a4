// The topics picker. Its list comes from the host, so it fits whichever model is installed.
/* global counted, element, loadSettings */
"use strict";

const form = document.querySelector("form");
const statusLine = document.getElementById("status");

function topicChoice(topic, checked, model) {
  let caveat = null;
  if (model.not_assessed.includes(topic)) caveat = "The model cannot judge this: always unknown";
  if (!model.labels.includes(topic)) caveat = "This model has no such topic: untick it";
  return element(
    "label",
    {},
    element("input", { type: "checkbox", name: "topic", value: topic, checked }),
    ` ${topic} `,
    element("small", {}, model.descriptions[topic]),
    caveat && element("small", { className: "caveat" }, caveat),
  );
}

async function save() {
  const choice = new FormData(form);
  const topics = choice.getAll("topic");
  await chrome.storage.local.set({ topics, sensitivity: choice.get("sensitivity") });
  statusLine.textContent = `Saved: ${counted(topics.length, "topic")}.`;
}

async function showTopics() {
  const model = await chrome.runtime.sendMessage({ command: "labels" });
  if (model.status !== "ok") {
    statusLine.className = "failed";
    statusLine.textContent = `${model.error.message} Reload this page when that is done.`;
    return;
  }
  const { topics, sensitivity } = await loadSettings();
  const offered = [...new Set([...model.labels, ...topics])].sort();
  const choices = offered.map((topic) => topicChoice(topic, topics.includes(topic), model));
  document.getElementById("topics").append(...choices);
  form.elements.sensitivity.value = sensitivity;
  form.addEventListener("change", save);
  form.hidden = false;
  statusLine.textContent = `Connected to the model ${model.model}.`;
}

showTopics();
