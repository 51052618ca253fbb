"""Checks wheels, sdists and zips, each as a project of its own."""
