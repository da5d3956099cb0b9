"""One module for each chapter of the report. Each turns figures into blocks, and knows no markup."""
