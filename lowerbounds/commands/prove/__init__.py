"""`prove`: does this construction force its count from every learner, at one size or at all sizes?"""
