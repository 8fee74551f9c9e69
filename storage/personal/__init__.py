"""What belongs to the user, and to no store: the data folder, lessons, and the model that they teach."""
