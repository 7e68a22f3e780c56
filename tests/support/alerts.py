"""What a subscriber makes of a watch's events."""


def told_topics(events, watch_id):
    """The topics that a watch has announced, through merges and splits; and those announced when already told."""
    told, twice = set(), []
    for kind, data in ((event["type"], event["data"]) for event in events):
        if kind == "watch.matched" and data["watch_id"] == watch_id:
            twice += [data["topic_id"]] * (data["topic_id"] in told)
            told.add(data["topic_id"])
        elif kind == "topic.split" and data["topic_id"] in told:
            told.add(data["new_topic_id"])
        elif kind == "topic.merged" and data["topic_id"] in told:
            told = told - {data["topic_id"]} | {data["merged_into"]}
    return told, twice
