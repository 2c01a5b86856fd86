# A line of each published layout that no kind of task could read, so that such a file is known under
# any name. <w> stands for a word, <n> for a number, and a space for any white space.
turney: '<w> <w>( \| <w>){7}'
ml2008: '(<w> ){4}<n> (?i:high|low)'
ml2010: '<w> (adjectivenouns|compoundnouns|verbobjects) <n> (<w> ){4}<n>'
gs2011: '(<w> ){5}<n> (?i:high|low)'
ks2013: '<n> <n> (<w> ){6}<n>'
ks2014: '(<w>\x20+){6}<n>'  # with tabs it would be a pair of phrases
men: '<w>-[nvj] <w>-[nvj] <n>'
simlex: '<w> <w> [ANV]( <n>){7}'
simverb: '<w> <w> V <n>( <w>)?'
bird: '\(.*\) .* (uni|bi)gram .* <n> [an]-n'
reddy: '<w>-n <w>-n( <n>){7}'
relpron: '(SBJ|OBJ) <w>_N: <w>_N that <w>_[NV] <w>_[NV]'
