// What to tell the reader about a reply. Only a complete answer can be "clear".
/* global counted */
/* exported flagged, summarise */
"use strict";

/** The warnings to fold: the reader's topics, or all if they chose none. */
function flagged(reply, topics) {
  return (reply.warnings ?? []).filter(({ label }) => !topics.length || topics.includes(label));
}

/** `pageGaps` are the reasons, known here and not to the host, why the answer is incomplete. */
function summarise(reply, topics, place, pageGaps) {
  if (reply.status === "error") {
    return { tone: "doubt", headline: "Not checked", gaps: [reply.error.message] };
  }
  const gaps = [reply.error?.message, ...pageGaps].filter(Boolean);
  const warned = reply.warnings.map(({ label }) => label);
  const listed = topics.length ? topics : [...new Set([...warned, ...reply.declared])];
  const rows = listed.map((topic) => topicRow(topic, reply, gaps.length > 0));
  const unjudged = topics.length ? [] : reply.not_assessed;
  return {
    ...verdict(rows, gaps, topics.length > 0, place.name),
    gaps,
    rows,
    others: warned.filter((label) => !listed.includes(label)),
    footnote:
      `Read ${counted(reply.words, "word")}, but no ${place.leftOut}. ` +
      (unjudged.length ? `Not assessed: ${unjudged.join(", ")}. ` : "") +
      "A model can miss things.",
  };
}

function topicRow(topic, reply, incomplete) {
  const warning = reply.warnings.find(({ label }) => label === topic);
  if (warning) {
    const count = warning.passages.length + (warning.passages_omitted ?? 0);
    const places = count ? counted(count, "passage") : "place unknown, so nothing is folded";
    return { topic, tone: "found", answer: "found", detail: places };
  }
  if (reply.declared.includes(topic)) {
    const detail = "by the author; place unknown, so nothing is folded";
    return { topic, tone: "found", answer: "tagged", detail };
  }
  if (!incomplete && reply.avoid?.[topic]?.status === "not found") {
    return { topic, tone: "clear", answer: "not found" };
  }
  const detail = reply.not_assessed.includes(topic) ? "the model cannot judge this" : null;
  return { topic, tone: "doubt", answer: "unknown", detail };
}

function verdict(rows, gaps, hasTopics, name) {
  const count = (tone) => rows.filter((row) => row.tone === tone).length;
  if (count("found")) {
    const what = hasTopics ? `${count("found")} of your topics` : counted(count("found"), "warning");
    return { tone: "found", headline: `Before you read: ${what}` };
  }
  if (gaps.length) return { tone: "doubt", headline: "Only partly checked" };
  if (count("doubt")) return { tone: "doubt", headline: "Not all your topics could be checked" };
  const none = hasTopics ? "None of your topics" : "No warnings";
  return { tone: "clear", headline: `${none} found in ${name}` };
}
