"""What sort of page it is, whatever its subject: an article, a listing, a product and so on."""
