# A line of each published layout that no kind of task could read, so that such a file is known under
# any name. W stands for a word and N for a number, and a space for any white space.
turney: 'W W( \| W){7}'
ml2008: 'W W W W N (?i:high|low)'
ml2010: 'W (adjectivenouns|compoundnouns|verbobjects) N W W W W N'
gs2011: 'W W W W W N (?i:high|low)'
ks2013: 'N N W W W W W W N'
ks2014: 'W W W W W W N'
men: 'W-[nvj] W-[nvj] N'
simlex: 'W W [ANV]( N){7}'
simverb: 'W W V N( W)?'
bird: '\(.*\) .* (uni|bi)gram .* N [an]-n'
reddy: 'W-n W-n( N){7}'
relpron: '(SBJ|OBJ) W_N: W_N that W_[NV] W_[NV]'
