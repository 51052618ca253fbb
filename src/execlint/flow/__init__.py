"""Where a value comes from and where it goes, on the IR. Checks ask `questions.Flow`."""
