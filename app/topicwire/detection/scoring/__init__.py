"""How near a document is to each topic: its query, the signals measured, and the features and rules made of them."""
