"""Sizes past which input is refused, well above what real runs need."""

MB = 1024 * 1024

# A file that must be parsed whole. JSON Lines is streamed, and only each line is limited.
FILE_BYTES = 512 * MB
DECOMPRESSED_BYTES = 1024 * MB
ITEM_CHARACTERS = 64 * MB
NESTING = 200
# Rubrics, protocols and settings.
DOCUMENT_BYTES = 1 * MB
YAML_ALIASES = 100
