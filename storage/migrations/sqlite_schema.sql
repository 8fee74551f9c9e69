-- Made from the migrations by `python -m tools.build_schema`.
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);

CREATE TABLE _crawls (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	seeds TEXT NOT NULL,
	options TEXT NOT NULL,
	topic TEXT,
	topic_description TEXT NOT NULL,
	requested INTEGER DEFAULT 0 NOT NULL,
	stop_reason TEXT,
	created_at TEXT NOT NULL,
	updated_at TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (name)
);

CREATE TABLE _experience (
	crawl_id INTEGER NOT NULL,
	state TEXT NOT NULL,
	PRIMARY KEY (crawl_id)
);

CREATE TABLE _workers (
	id TEXT NOT NULL,
	crawl_id INTEGER NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE _hosts (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	name TEXT NOT NULL,
	best_priority DOUBLE,
	next_allowed_at DOUBLE DEFAULT 0 NOT NULL,
	requested INTEGER DEFAULT 0 NOT NULL,
	refreshed INTEGER DEFAULT 0 NOT NULL,
	worker_id TEXT,
	PRIMARY KEY (id),
	CONSTRAINT _hosts_by_name UNIQUE (crawl_id, name)
);

CREATE INDEX _hosts_held ON _hosts (crawl_id) WHERE worker_id IS NOT NULL;

CREATE INDEX _hosts_best_first ON _hosts (crawl_id, best_priority DESC, next_allowed_at) WHERE best_priority IS NOT NULL;

CREATE INDEX _hosts_least_served ON _hosts (crawl_id, requested, best_priority DESC) WHERE best_priority IS NOT NULL;

CREATE TABLE _refusals (
	crawl_id INTEGER NOT NULL,
	origin TEXT NOT NULL,
	streak INTEGER NOT NULL,
	PRIMARY KEY (crawl_id, origin)
);

CREATE TABLE _robots (
	crawl_id INTEGER NOT NULL,
	origin TEXT NOT NULL,
	status INTEGER NOT NULL,
	body BLOB NOT NULL,
	expires_at DOUBLE NOT NULL,
	PRIMARY KEY (crawl_id, origin)
);

CREATE TABLE _frontier (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	url TEXT NOT NULL,
	host_id INTEGER NOT NULL,
	state TEXT NOT NULL,
	held_for TEXT,
	depth INTEGER NOT NULL,
	parent_id INTEGER,
	is_seed BOOLEAN DEFAULT FALSE NOT NULL,
	is_probe BOOLEAN DEFAULT FALSE NOT NULL,
	awaited BOOLEAN DEFAULT FALSE NOT NULL,
	wanted BOOLEAN DEFAULT FALSE NOT NULL,
	expanded BOOLEAN DEFAULT FALSE NOT NULL,
	paid BOOLEAN DEFAULT FALSE NOT NULL,
	affinity DOUBLE DEFAULT 0 NOT NULL,
	votes INTEGER DEFAULT 0 NOT NULL,
	support DOUBLE DEFAULT 0 NOT NULL,
	clue TEXT DEFAULT '' NOT NULL,
	damping DOUBLE DEFAULT 1 NOT NULL,
	rank DOUBLE DEFAULT 0 NOT NULL,
	priority DOUBLE DEFAULT 0 NOT NULL,
	tries INTEGER DEFAULT 0 NOT NULL,
	retry_at DOUBLE,
	redirects INTEGER DEFAULT 0 NOT NULL,
	redirect_url TEXT,
	same_as_id INTEGER,
	worker_id TEXT,
	detour INTEGER DEFAULT 0 NOT NULL,
	pattern BIGINT,
	vouched BOOLEAN DEFAULT FALSE NOT NULL,
	is_stale BOOLEAN,
	lift DOUBLE DEFAULT 0 NOT NULL,
	due BOOLEAN DEFAULT FALSE NOT NULL,
	PRIMARY KEY (id),
	CONSTRAINT _frontier_by_url UNIQUE (url, crawl_id)
);

CREATE INDEX _frontier_queued ON _frontier (host_id, priority DESC, id) WHERE state = 'queued';

CREATE INDEX _frontier_leased ON _frontier (crawl_id) WHERE state = 'leased';

CREATE INDEX _frontier_waiting ON _frontier (crawl_id, id) WHERE state = 'waiting';

CREATE INDEX _frontier_deferred ON _frontier (crawl_id, retry_at) WHERE state = 'deferred';

CREATE INDEX _frontier_seeds ON _frontier (crawl_id, id) WHERE is_seed;

CREATE INDEX _frontier_by_pattern ON _frontier (pattern, paid) WHERE pattern IS NOT NULL;

CREATE INDEX _frontier_documents ON _frontier (crawl_id) WHERE held_for = 'document';

CREATE TABLE _probes (
	page_id INTEGER NOT NULL,
	target_id INTEGER NOT NULL,
	PRIMARY KEY (page_id, target_id)
);

CREATE TABLE _fetches (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	final_url TEXT NOT NULL,
	status INTEGER,
	error TEXT,
	content_type TEXT,
	skipped_for TEXT,
	duplicate_of_id INTEGER,
	first_seen_at TEXT NOT NULL,
	fetched_at TEXT NOT NULL,
	vanished_at TEXT,
	PRIMARY KEY (id)
);

CREATE INDEX _fetches_by_crawl ON _fetches (crawl_id);

CREATE TABLE _pages (
	id INTEGER NOT NULL,
	title TEXT NOT NULL,
	etag TEXT,
	last_modified TEXT,
	content_hash TEXT NOT NULL,
	changed_at TEXT NOT NULL,
	record BLOB NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE _verdicts (
	id INTEGER NOT NULL,
	category TEXT,
	score DOUBLE,
	relevance DOUBLE,
	on_topic BOOLEAN NOT NULL,
	is_listing BOOLEAN DEFAULT FALSE NOT NULL,
	method TEXT NOT NULL,
	lacks_probes BOOLEAN NOT NULL,
	reason TEXT,
	model TEXT NOT NULL,
	alternatives TEXT NOT NULL,
	terms TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE _links (
	page_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	target_id INTEGER NOT NULL,
	nofollow BOOLEAN NOT NULL,
	anchor TEXT NOT NULL,
	context TEXT NOT NULL,
	PRIMARY KEY (page_id, position)
)
 WITHOUT ROWID;

CREATE TABLE _menu_links (
	id INTEGER NOT NULL,
	host_id INTEGER NOT NULL,
	target_id INTEGER NOT NULL,
	nofollow BOOLEAN NOT NULL,
	anchor TEXT NOT NULL,
	PRIMARY KEY (id),
	CONSTRAINT _menu_links_once UNIQUE (host_id, target_id, nofollow, anchor)
);

CREATE TABLE _patterns (
	crawl_id INTEGER NOT NULL,
	pattern INTEGER NOT NULL,
	stale_run INTEGER NOT NULL,
	phrases BLOB NOT NULL,
	PRIMARY KEY (crawl_id, pattern)
);

CREATE TABLE _text_keys (
	crawl_id INTEGER NOT NULL,
	text_key INTEGER NOT NULL,
	page_id INTEGER NOT NULL,
	PRIMARY KEY (crawl_id, text_key, page_id)
)
 WITHOUT ROWID;

CREATE TABLE _unindexed (
	page_id INTEGER NOT NULL,
	PRIMARY KEY (page_id)
);

CREATE TABLE _indexed (
	id INTEGER NOT NULL,
	page_id INTEGER,
	PRIMARY KEY (id),
	CONSTRAINT _indexed_by_page UNIQUE (page_id)
);

CREATE VIRTUAL TABLE _search USING fts5(title, text, content = '',
       tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'");

CREATE TRIGGER _page_added AFTER INSERT ON _pages BEGIN INSERT INTO _unindexed VALUES (new.id) ON CONFLICT DO NOTHING; END;

CREATE TRIGGER _page_changed AFTER UPDATE OF title, text ON _pages
        WHEN new.title != old.title OR new.text != old.text BEGIN UPDATE _indexed SET page_id = NULL WHERE page_id = old.id; INSERT INTO _unindexed VALUES (new.id) ON CONFLICT DO NOTHING; END;

CREATE TRIGGER _page_deleted AFTER DELETE ON _pages
        BEGIN UPDATE _indexed SET page_id = NULL WHERE page_id = old.id; DELETE FROM _unindexed WHERE page_id = old.id; END;

CREATE TABLE _refreshes (
	crawl_id INTEGER NOT NULL,
	started_at TEXT NOT NULL,
	active_at DOUBLE NOT NULL,
	requested INTEGER DEFAULT 0 NOT NULL,
	has_ended BOOLEAN DEFAULT FALSE NOT NULL,
	PRIMARY KEY (crawl_id)
);

CREATE TABLE _revisits (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	lift DOUBLE NOT NULL,
	outcome TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE _sitemaps (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	seed_id INTEGER NOT NULL,
	level INTEGER NOT NULL,
	urls INTEGER,
	problem TEXT,
	may_pass BOOLEAN DEFAULT FALSE NOT NULL,
	PRIMARY KEY (id)
);

CREATE INDEX _sitemaps_by_seed ON _sitemaps (crawl_id, seed_id);

CREATE TABLE _sitemap_links (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	sitemap_id INTEGER NOT NULL,
	title TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE _replies (
	id INTEGER NOT NULL,
	crawl_id INTEGER NOT NULL,
	is_due BOOLEAN NOT NULL,
	record_id TEXT NOT NULL,
	record BLOB NOT NULL,
	PRIMARY KEY (id)
);

CREATE INDEX _replies_due ON _replies (crawl_id, is_due);

CREATE VIEW results AS SELECT
c.name AS crawl, u.url, f.final_url, h.name AS host, f.status, f.error, p.title,
v.category, v.score, COALESCE(f.skipped_for, v.reason) AS reason,
v.relevance, COALESCE(v.on_topic, FALSE) AS on_topic, COALESCE(v.is_listing, FALSE) AS is_listing,
COALESCE(v.on_topic AND NOT v.is_listing AND f.duplicate_of_id IS NULL, FALSE) AS is_find, v.method, u.is_probe,
original.url AS duplicate_of, u.depth, parent.url AS parent_url,
f.first_seen_at, f.fetched_at, p.changed_at, f.vanished_at, v.model, f.content_type, v.terms, v.alternatives
 FROM _fetches f
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _hosts h ON h.id = u.host_id
LEFT JOIN _pages p ON p.id = f.id
LEFT JOIN _verdicts v ON v.id = f.id
LEFT JOIN _frontier parent ON parent.id = u.parent_id
LEFT JOIN _frontier original ON original.id = f.duplicate_of_id
 ORDER BY v.relevance DESC NULLS LAST, f.id;

CREATE VIEW texts AS
SELECT c.name AS crawl, u.url, p.title, p.text
FROM _fetches f
JOIN _crawls c ON c.id = f.crawl_id
JOIN _frontier u ON u.id = f.id
JOIN _pages p ON p.id = f.id;

CREATE VIEW crawls AS
SELECT c.name, c.created_at, c.updated_at, c.seeds, c.topic_description AS topic,
       CASE WHEN c.stop_reason IS NULL THEN 'running' ELSE 'stopped' END AS state, c.stop_reason,
       (SELECT COUNT(*) FROM _fetches f WHERE f.crawl_id = c.id) AS pages,
       (SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
        WHERE f.crawl_id = c.id AND v.on_topic) AS on_topic,
       (SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
        WHERE f.crawl_id = c.id AND COALESCE(v.on_topic AND NOT v.is_listing AND f.duplicate_of_id IS NULL, FALSE)) AS finds
FROM _crawls c
ORDER BY c.updated_at DESC, c.id DESC;

CREATE VIEW documents AS
SELECT c.name AS crawl, u.url, h.name AS host, COALESCE(NULLIF(u.clue, ''), COALESCE(
    (SELECT MAX(anchor) FROM _links WHERE page_id = parent.id AND target_id = u.id AND anchor != ''),
    (SELECT MAX(anchor) FROM _menu_links WHERE host_id = parent.host_id AND target_id = u.id), '')) AS anchor,
       CAST(ROUND(CAST(u.rank AS NUMERIC), 4) AS DOUBLE PRECISION) AS rank,
       parent.url AS parent_url, p.title AS parent_title,
       f.id IS NOT NULL AS requested, f.content_type
FROM (SELECT id FROM _frontier WHERE held_for = 'document'
      UNION SELECT id FROM _fetches WHERE skipped_for LIKE '%not an HTML page%') document
JOIN _frontier u ON u.id = document.id
JOIN _crawls c ON c.id = u.crawl_id
JOIN _hosts h ON h.id = u.host_id
LEFT JOIN _fetches f ON f.id = u.id
LEFT JOIN _frontier parent ON parent.id = u.parent_id
LEFT JOIN _pages p ON p.id = parent.id
ORDER BY u.rank DESC, u.id;

INSERT INTO alembic_version VALUES ('0002');

