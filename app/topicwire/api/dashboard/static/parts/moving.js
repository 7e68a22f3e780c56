// Moving a topic into a storyline, or out of one.

import { send } from "../core/api.js";
import { confirm } from "./forms.js";
import { toast } from "./states.js";
import { chooseTopic } from "./topic-chooser.js";
import { nameOf } from "./topic-row.js";

const ADVICE = "It stays where you put it.";

async function move(stream, topicId, storylineId, message) {
  await send("POST", `${stream.path}/topics/${topicId}/move`, { storyline_id: storylineId }).catch((error) => {
    throw error.status === 409 ? new Error("The topic or the storyline is now empty, or too old to change.") : error;
  });
  toast(message);
}

export const chooseTopicToAdd = (stream, storyline, onMoved) =>
  chooseTopic(stream, {
    title: "Add a topic to this storyline",
    lede: nameOf(storyline),
    near: storyline.topics.find(({ id }) => id === storyline.main_topic_id) ?? { keywords: [] },
    isOffered: (other) => other.storyline_id !== storyline.id,
    verb: "Add",
    advice: ADVICE,
    action: (other) => move(stream, other.id, storyline.id, "The topic is now in this storyline."),
    onDone: onMoved,
  });

export const chooseStoryline = (stream, topic, onMoved) =>
  chooseTopic(stream, {
    title: "Move to another topic's storyline",
    lede: nameOf(topic),
    near: topic,
    isOffered: (other) => other.storyline_id !== topic.storyline_id,
    verb: "Move",
    advice: ADVICE,
    action: (other) => move(stream, topic.id, other.storyline_id, "The topic has moved."),
    onDone: onMoved,
  });

export const askToTakeOut = (stream, topic, onMoved) =>
  confirm("Take this topic out of its storyline?", `“${nameOf(topic)}” will stand alone.`, "Take out", async () => {
    await move(stream, topic.id, null, "The topic now stands alone.");
    await onMoved();
  });
