"""The user's marks on a crawl's pages, from the results page and from the popup."""
