"""Distributions of one row given its component. Mixtures and HMMs share them."""
