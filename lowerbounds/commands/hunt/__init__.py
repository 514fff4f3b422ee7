"""`hunt`: is there any small instance on which a claim fails?"""
