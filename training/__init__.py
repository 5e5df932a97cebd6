"""Scripts that make the models in assets/models. They need the `training` and `test` extras."""
