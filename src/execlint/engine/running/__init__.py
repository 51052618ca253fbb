"""Surveys the files and has the candidates analysed, in worker processes."""
