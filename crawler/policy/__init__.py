"""What a crawl decides. Each step is a pure function: events and facts in, a Decision out."""
