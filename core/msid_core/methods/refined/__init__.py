"""The refined method: a pretrained encoder, speakers' profiles, a classifier for the bank, and a fitted verdict."""
