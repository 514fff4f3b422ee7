def drop_one(hypotheses, node):
    wrong = [each for each in hypotheses if node in each]
    hypotheses.remove(wrong[0])
