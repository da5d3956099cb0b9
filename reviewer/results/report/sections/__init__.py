"""One module for each part of the report. Each turns figures into blocks, and knows no markup."""
