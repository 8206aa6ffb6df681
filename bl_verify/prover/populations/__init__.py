"""Questions about a population.

ways      the kernel's restatements of a condition, in the order in which to try them
sums      a proof about sums over n people, where cells say too little or are too many
tables    from a solution of a restatement to a table of people
census    every small table, tried on floats
fewest    a table with fewer people and simpler values
search    the question, which gives each of those its turns
plans     the same ways, for a certificate
"""
