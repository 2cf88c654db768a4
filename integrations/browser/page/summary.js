// What to tell the reader about a reply. Only a complete answer can be "clear".
/* global counted */
/* exported summarise, summariseFailure */
"use strict";

// The engine's words for these are about saved files.
const PAGE_GAPS = {
  "no-text":
    "The page has little or no story text so far. Text that arrives will be checked; pictures cannot be.",
  "missing-chapter":
    "Part of the story is not on the page, or is in a frame that trigcore cannot read.",
};
const REASONS = { milder: "milder than you mind", dismissed: "dismissed by you" };
const UNKNOWN_WORD = "the search does not know this name; add words to it";
const TONES = { found: "found", possible: "doubt", unknown: "doubt", "not found": "clear" };

const explain = (error) => PAGE_GAPS[error.code] ?? error.message;

/** `concerns` are what she must have accepted before text is shown. A clear answer has none. */
function summariseFailure(error) {
  const gaps = [explain(error)];
  return { tone: "doubt", headline: "Not checked", gaps, concerns: gaps, isAllFolded: false };
}

/** `pageGaps` are the reasons, known here and not to the engine, why the answer is incomplete. */
function summarise(reply, snapshot, name, pageGaps) {
  const gaps = [...(reply.error ? [explain(reply.error)] : []), ...pageGaps];
  const rows = reply.topics.map((topic) => topicRow(topic, snapshot, gaps.length > 0));
  const isUnwarned = reply.author_stance === "chose-not-to-warn";
  const cautions = isUnwarned
    ? ["The author chose not to warn, so the tags rule nothing out."]
    : [];
  const unjudged = reply.has_topics ? [] : reply.not_assessed;
  const raised = rows.filter((row) => row.tone !== "clear");
  return {
    ...verdict(rows, gaps, reply, reply.is_excerpt ? "this chapter" : name, isUnwarned),
    gaps,
    cautions,
    rows,
    others: reply.others.map(({ name, level }) => (level ? `${name} (${level})` : name)),
    footnote: [
      `Read ${counted(reply.words, "word")} of story, but no images.`,
      reply.is_excerpt && "The work’s other chapters were not read.",
      unjudged.length && `Not assessed: ${unjudged.join(", ")}.`,
      "A model can miss things.",
    ]
      .filter(Boolean)
      .join(" "),
    concerns: [...gaps, ...cautions, ...raised.map((row) => `${row.topic} ${row.answer}`)],
    isAllFolded: !gaps.length && rows.every((row) => row.isFolded),
  };
}

function topicRow(topic, snapshot, isIncomplete) {
  const status = topic.status === "not found" && isIncomplete ? "unknown" : topic.status;
  const isRaised = status === "found" || status === "possible";
  const placed = topic.scenes.filter((scene) => snapshot.spanOf(scene.nodes)).length;
  const unplaced = topic.scenes.length - placed;
  const isOnlyTagged = status === "found" && topic.is_declared && !topic.is_warned;
  const isInAsides = isRaised && topic.is_in_asides;
  const isNowhere = isRaised && !topic.scenes.length && !isInAsides;
  const details = [
    isOnlyTagged && "by the author",
    topic.level,
    REASONS[topic.reason],
    placed && `${counted(placed, "scene")} folded`,
    unplaced && `${counted(unplaced, "scene")} could not be folded`,
    isInAsides && `${topic.scenes.length ? "also" : "only"} in a note, tag, comment or menu`,
    isNowhere && "place unknown, so nothing is folded",
    !topic.is_assessed &&
      !isRaised &&
      (topic.is_own ? UNKNOWN_WORD : "the model cannot judge this"),
    topic.is_own && status === "not found" && "by a search for related words",
  ];
  return {
    topic: topic.name,
    status,
    tone: TONES[status] ?? "doubt",
    answer: isOnlyTagged ? "tagged" : status,
    detail: details.filter(Boolean).join(" · "),
    isFolded: !unplaced && !isInAsides && !isNowhere,
  };
}

function verdict(rows, gaps, { has_topics, topics }, name, isUnwarned) {
  const count = (status) => rows.filter((row) => row.status === status).length;
  const what = (n) => (has_topics ? `${n} of your topics` : counted(n, "warning"));
  const doubt = (headline) => ({ tone: "doubt", headline });
  if (count("found"))
    return { tone: "found", headline: `Before you read: ${what(count("found"))}` };
  if (count("possible")) return doubt(`Before you read: possibly ${what(count("possible"))}`);
  if (gaps.length) return doubt("Only partly checked");
  if (rows.some((row) => row.tone !== "clear"))
    return doubt("Not all your topics could be checked");
  if (isUnwarned) return doubt("Nothing was found, but take care");
  if (topics.some((topic) => topic.reason)) {
    return { tone: "clear", headline: `Nothing that you mind found in ${name}` };
  }
  const none = has_topics ? "None of your topics" : "No warnings";
  return { tone: "clear", headline: `${none} found in ${name}` };
}
