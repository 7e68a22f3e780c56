// Merging a topic with the one that is the same story.

import { send } from "../core/api.js";
import { count } from "../core/format.js";
import { toast } from "./states.js";
import { chooseTopic } from "./topic-chooser.js";
import { nameOf } from "./topic-row.js";

let lastMerged;

/** Whether this tab has just merged the topic, and so has told of it. */
export const wasMergedHere = (id) => id === lastMerged;

export const chooseMerge = (stream, topic, onMerged) =>
  chooseTopic(stream, {
    title: "Merge with another topic",
    lede: nameOf(topic),
    near: topic,
    isOffered: ({ id }) => id !== topic.id,
    verb: "Merge",
    advice: "The two become one, and re-clustering keeps them together.",
    action: (other) => merge(stream, topic, other),
    onDone: onMerged,
  });

async function merge(stream, topic, other) {
  lastMerged = topic.id;
  // The page may follow the topic to its survivor before the answer comes.
  const path = `${stream.path}/topics/${topic.id}/merge`;
  const merged = await send("POST", path, { topic_id: other.id }, { lasting: true }).catch((error) => {
    lastMerged = null;
    throw error.status === 409 ? new Error("One of the two is now empty, or too old to merge.") : error;
  });
  toast(`Merged. The topic now has ${count(merged.document_count, "article")}.`);
}
