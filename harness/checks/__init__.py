"""Small scenarios, one for each way in which compaction is known to fail."""
