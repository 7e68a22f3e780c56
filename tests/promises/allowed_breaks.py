"""The only ways in which this version may break a program that was written for a release."""

# Under a phrase that CHANGELOG.md must have in "You must do": a pattern for the lines of `breaks` that it explains.
ALLOWED_BREAKS = {
    "`granularity`": r"granularity is gone$|\.TunedWeights\.__init__\(\): (documents|pairs) had at=",
    "`document.counted_at`": r"Document(: time is gone|\.__init__\(\): counted_at is a new demand)$",
    "`ignored_parameters`": r": ignored_parameters is gone$",
    "`received_after`": r"(export|export\(\)): (--received-after|\??received_after) is gone$",
    "`watch` on `/briefing`": r"/briefing: \?watch lost string$",
    "default `limit`": r"(topics\.atom|Client\.atom\(\)): \??limit had default=50",
    "`--memory-days`": r"^(command serve: --memory-days|setting TOPICWIRE_MEMORY_DAYS) is gone$",
    "`TOPICWIRE_ACCEPT_ARCHIVE_LOSS`": r"^setting TOPICWIRE_ACCEPT_ARCHIVE_LOSS is gone$",
}

# Fields of a release's recorded answers that those breaks have taken away.
GONE_FIELDS = {"granularity"}
