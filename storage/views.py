"""The views, which are the store's public surface. They are made again after every migration."""

_RESULTS = """
SELECT c.name AS crawl, u.url, f.final_url, h.name AS host, f.status, f.error, p.title,
       v.category, v.score, COALESCE(f.skipped_for, v.reason) AS reason,
       v.relevance, COALESCE(v.on_topic, FALSE) AS on_topic, v.method, u.is_probe,
       original.url AS duplicate_of, u.depth, parent.url AS parent_url,
       f.first_seen_at, f.fetched_at, v.model, f.content_type, v.terms, v.alternatives
FROM _fetches f
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _hosts h ON h.id = u.host_id
LEFT JOIN _pages p ON p.id = f.id
LEFT JOIN _verdicts v ON v.id = f.id
LEFT JOIN _frontier parent ON parent.id = u.parent_id
LEFT JOIN _frontier original ON original.id = f.duplicate_of_id
ORDER BY v.relevance DESC NULLS LAST, f.id
"""

_TEXTS = """
SELECT c.name AS crawl, u.url, p.title, p.text
FROM _fetches f
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _pages p ON p.id = f.id
"""

_CRAWLS = """
SELECT c.name, c.created_at, c.updated_at, c.seeds, c.topic_description AS topic,
       CASE WHEN c.stop_reason IS NULL THEN 'running' ELSE 'stopped' END AS state, c.stop_reason,
       (SELECT COUNT(*) FROM _fetches f WHERE f.crawl_id = c.id) AS pages,
       (SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
        WHERE f.crawl_id = c.id AND v.on_topic) AS on_topic
FROM _crawls c
ORDER BY c.updated_at DESC, c.id DESC
"""

VIEWS = {"results": _RESULTS, "texts": _TEXTS, "crawls": _CRAWLS}
