"""Records in the MARC 21 format for bibliographic data."""
