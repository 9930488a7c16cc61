"""Raw values -> typed values (`values`) -> tokens (`tokens`), a whole column at a time."""
