"""`sum_by`: adds rows up, so that the scoring gets a row for each sum."""
