"""The data views: one module for each value of `Model.view`."""
