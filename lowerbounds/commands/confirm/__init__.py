"""`confirm`: which of the sources' claims hold?"""
