"""From cells and named fields to rows, for the formats that hold many pages."""
