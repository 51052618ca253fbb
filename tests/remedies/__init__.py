"""Tests of the text that `execlint remedy ID` prints."""
