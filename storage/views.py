"""The views, which are the store's public surface. They are made again after every migration."""

NOT_HTML = "not an HTML page"
"""The `documents` view knows a fetched document by these words in its reason. Stores hold them already."""

IS_FIND = "COALESCE(v.on_topic AND NOT v.is_listing AND f.duplicate_of_id IS NULL, FALSE)"
"""Of a fetch `f` and its verdict `v`."""

RESULT_COLUMNS = f"""
c.name AS crawl, u.url, f.final_url, h.name AS host, f.status, f.error, p.title,
v.category, v.score, COALESCE(f.skipped_for, v.reason) AS reason,
v.relevance, COALESCE(v.on_topic, FALSE) AS on_topic, COALESCE(v.is_listing, FALSE) AS is_listing,
{IS_FIND} AS is_find, v.method, u.role = 'probe' AS is_probe,
original.url AS duplicate_of, u.depth, parent.url AS parent_url,
f.first_seen_at, f.fetched_at, p.changed_at, f.vanished_at, v.model, f.content_type, v.terms, v.alternatives
"""

RESULT_JOINS = """
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _hosts h ON h.id = u.host_id
LEFT JOIN _pages p ON p.id = f.id
LEFT JOIN _verdicts v ON v.id = f.id
LEFT JOIN _frontier parent ON parent.id = u.parent_id
LEFT JOIN _frontier original ON original.id = f.duplicate_of_id
"""

ANCHOR_ON_PARENT = """COALESCE(
    (SELECT MAX(anchor) FROM _links WHERE page_id = parent.id AND target_id = u.id AND anchor != ''),
    (SELECT MAX(anchor) FROM _menu_links WHERE host_id = parent.host_id AND target_id = u.id), '')"""
"""The text of the link from the frontier row `parent` to the row `u`."""

_RESULTS = (
    f"SELECT {RESULT_COLUMNS} FROM _fetches f {RESULT_JOINS} ORDER BY v.relevance DESC NULLS LAST, f.id"
)

_TEXTS = """
SELECT c.name AS crawl, u.url, p.title, p.text
FROM _fetches f
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _pages p ON p.id = f.id
"""

_CRAWLS = f"""
SELECT c.name, c.created_at, c.updated_at, c.seeds, c.topic_description AS topic,
       CASE WHEN c.stop_reason IS NULL THEN 'running' ELSE 'stopped' END AS state, c.stop_reason,
       (SELECT COUNT(*) FROM _fetches f WHERE f.crawl_id = c.id) AS pages,
       (SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
        WHERE f.crawl_id = c.id AND v.on_topic) AS on_topic,
       (SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
        WHERE f.crawl_id = c.id AND {IS_FIND}) AS finds
FROM _crawls c
ORDER BY c.updated_at DESC, c.id DESC
"""

_DOCUMENTS = f"""
SELECT c.name AS crawl, u.url, h.name AS host, COALESCE(NULLIF(u.clue, ''), {ANCHOR_ON_PARENT}) AS anchor,
       CAST(ROUND(CAST(u.rank AS NUMERIC), 4) AS DOUBLE PRECISION) AS rank,
       parent.url AS parent_url, p.title AS parent_title,
       f.id IS NOT NULL AS requested, f.content_type
FROM (SELECT id FROM _frontier WHERE held_for = 'document'
      UNION SELECT id FROM _fetches WHERE skipped_for LIKE '%{NOT_HTML}%') document
JOIN _frontier u ON u.id = document.id
JOIN _crawls c ON c.id = u.crawl_id
JOIN _hosts h ON h.id = u.host_id
LEFT JOIN _fetches f ON f.id = u.id
LEFT JOIN _frontier parent ON parent.id = u.parent_id
LEFT JOIN _pages p ON p.id = parent.id
ORDER BY u.rank DESC, u.id
"""

VIEWS = {"results": _RESULTS, "texts": _TEXTS, "crawls": _CRAWLS, "documents": _DOCUMENTS}
