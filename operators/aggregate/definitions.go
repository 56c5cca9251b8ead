package aggregate

var definitions = map[string]definition{
	"count": {
		"(*) → bigint; (T) → bigint",
		"Counts the rows, or those in which the argument is not NULL.",
		resolveCount, openCount,
	},
	"count_if": {
		"(boolean) → bigint",
		"Counts the rows in which the argument is true.",
		resolveCountIf, openCountIf,
	},
	"sum": {
		"(integer) → bigint; (decimal(p,s)) → decimal(38,s); (real) → real; (double) → double; (interval) → interval",
		"Adds up the values.",
		resolveSum, openSum,
	},
	"avg": {
		"(integer) → double; (decimal) → decimal; (real) → real; (double) → double; (interval) → interval",
		"Divides the sum of the values by their count.",
		resolveAverage, openSum,
	},
	"min": {
		"(T) → T; (T, bigint) → array(T)",
		"Gives the least value, or so many of the least in order.",
		resolveExtreme, openExtreme(keepLeast),
	},
	"max": {
		"(T) → T; (T, bigint) → array(T)",
		"Gives the greatest value, or so many of the greatest in order.",
		resolveExtreme, openExtreme(keepGreatest),
	},
	"min_by": {
		"(V, K) → V; (V, K, bigint) → array(V)",
		"Gives the first argument from the row where the second is least, or from so many such rows.",
		resolveBestBy, openBest(keepLeast, 1),
	},
	"max_by": {
		"(V, K) → V; (V, K, bigint) → array(V)",
		"Gives the first argument from the row where the second is greatest, or from so many such rows.",
		resolveBestBy, openBest(keepGreatest, 1),
	},
	"any_value": {
		"(T) → T",
		"Gives one of the values that are not NULL.",
		resolveChoice, openChoice(keepFirst),
	},
	"arbitrary": {
		"(T) → T",
		"Is another name for any_value.",
		resolveChoice, openChoice(keepFirst),
	},
	"bool_and": {
		"(boolean) → boolean",
		"Tells whether all of the values are true.",
		resolveLogical, openChoice(keepLeast),
	},
	"every": {
		"(boolean) → boolean",
		"Is another name for bool_and.",
		resolveLogical, openChoice(keepLeast),
	},
	"bool_or": {
		"(boolean) → boolean",
		"Tells whether any of the values is true.",
		resolveLogical, openChoice(keepGreatest),
	},
	"bitwise_and_agg": {
		"(bigint) → bigint",
		"Gives the bits that are set in all of the values.",
		resolveBitwise(Idempotent), openFold(foldAnd),
	},
	"bitwise_or_agg": {
		"(bigint) → bigint",
		"Gives the bits that are set in any of the values.",
		resolveBitwise(Idempotent), openFold(foldOr),
	},
	"bitwise_xor_agg": {
		"(bigint) → bigint",
		"Gives the bits that are set in an odd number of the values.",
		resolveBitwise(0), openFold(foldXor),
	},
	"checksum": {
		"(T) → varbinary",
		"Gives 8 bytes that depend on the values, NULLs too, but not on their order.",
		resolveChecksum, openChecksum,
	},

	"var_samp": {
		"(double) → double",
		"Gives the variance of the values, taken as a sample.",
		resolveSpread, spread.open(variance(sample)),
	},
	"variance": {
		"(double) → double",
		"Is another name for var_samp.",
		resolveSpread, spread.open(variance(sample)),
	},
	"var_pop": {
		"(double) → double",
		"Gives the variance of the values, taken as a whole population.",
		resolveSpread, spread.open(variance(population)),
	},
	"stddev_samp": {
		"(double) → double",
		"Gives the square root of var_samp.",
		resolveSpread, spread.open(deviation(sample)),
	},
	"stddev": {
		"(double) → double",
		"Is another name for stddev_samp.",
		resolveSpread, spread.open(deviation(sample)),
	},
	"stddev_pop": {
		"(double) → double",
		"Gives the square root of var_pop.",
		resolveSpread, spread.open(deviation(population)),
	},
	"skewness": {
		"(double) → double",
		"Measures how far the values lean to one side of their mean, taken as a whole population.",
		resolveForm, form.open(skewness),
	},
	"kurtosis": {
		"(double) → double",
		"Measures how much heavier the tails of a sample are than a normal distribution's.",
		resolveForm, form.open(kurtosis),
	},
	"geometric_mean": {
		"(double) → double; (real) → real",
		"Gives the nth root of the product of n values.",
		resolveGeometric, geometric.open(geometricMean),
	},
	"corr": {
		"(double, double) → double; (real, real) → real",
		"Gives Pearson's correlation between the two arguments.",
		resolveRelation, relation.open(correlation),
	},
	"covar_samp": {
		"(double, double) → double; (real, real) → real",
		"Gives the covariance of the pairs, taken as a sample.",
		resolveRelation, relation.open(covariance(sample)),
	},
	"covar_pop": {
		"(double, double) → double; (real, real) → real",
		"Gives the covariance of the pairs, taken as a whole population.",
		resolveRelation, relation.open(covariance(population)),
	},
	"regr_slope": {
		"(double, double) → double; (real, real) → real",
		"Gives the slope of the least-squares line that predicts the first argument from the second.",
		resolveRelation, relation.open(slope),
	},
	"regr_intercept": {
		"(double, double) → double; (real, real) → real",
		"Gives what the line of regr_slope predicts where the second argument is 0.",
		resolveRelation, relation.open(intercept),
	},

	"array_agg": {
		"(T) → array(T)",
		"Collects the values, NULLs too, in an array.",
		resolveArray, openArray,
	},
	// This gathers the values, and the binder adds the expression that folds them.
	"reduce_agg": {
		"(T, S, function(S, T, S), function(S, S, S)) → S",
		"Folds each value that is not NULL into a state with the first lambda. The second must combine two states.",
		resolveArray, openArray,
	},
	"listagg": {
		"(varchar[, varchar]) → varchar",
		"Joins the values into one text, with the second argument between them.",
		resolveList, openList,
	},
	"map_agg": {
		"(K, V) → map(K, V)",
		"Collects the pairs in a map, with one of the values for a key that repeats.",
		resolveMap, openMap,
	},
	"map_union": {
		"(map(K, V)) → map(K, V)",
		"Collects the entries of all the maps, with one of the values for a key that repeats.",
		resolveUnion, openMap,
	},
	"multimap_agg": {
		"(K, V) → map(K, array(V))",
		"Maps each key to all of the values that came with it.",
		resolveMultimap, openMultimap,
	},
	"histogram": {
		"(K) → map(K, bigint)",
		"Maps each value to the number of times that it occurs.",
		resolveHistogram, openHistogram,
	},

	"approx_distinct": {
		"(T[, double]) → bigint",
		"Estimates how many different values there are, with a standard error of 2.3% unless told another.",
		resolveDistinctCount, openDistinctCount,
	},
	"approx_percentile": {
		"(number[, weight], share) → number; (number[, weight], array(share)) → array(number); (number, weight, share, accuracy) → number",
		"Estimates the value below which a share of the values lies, given from 0 to 1. The number is a bigint, a real or a double.",
		resolvePercentile, openPercentile,
	},
	"approx_most_frequent": {
		"(buckets, K, capacity) → map(K, bigint)",
		"Maps the commonest values, as many as buckets, to counts that are high by at most the rows divided by the capacity.",
		resolveFrequent, openFrequent,
	},
	"numeric_histogram": {
		"(buckets, double[, weight]) → map(double, double); (buckets, real[, weight]) → map(real, real)",
		"Clusters the values in so many buckets, and maps the mean of each to its weight.",
		resolveBuckets, openBuckets,
	},

	"approx_set": {
		"(bigint) → HyperLogLog; (double) → HyperLogLog; (varchar) → HyperLogLog",
		"Sketches the different values, for cardinality to estimate their number with a standard error of 1.6%.",
		resolveApproxSet, openApproxSet,
	},
	"make_set_digest": {
		"(T) → SetDigest",
		"Sketches a set of integers, decimals of up to 18 digits, dates, timestamps, texts or varbinaries, to compare it with others.",
		resolveSetDigest, openSetDigest,
	},
	"merge_set_digest": {
		"(SetDigest) → SetDigest",
		"Gives the digest of the union of the sets.",
		resolveSetDigestUnion, openSetDigest,
	},
	"tdigest_agg": {
		"(double[, weight]) → tdigest",
		"Sketches the distribution of the values, for value_at_quantile.",
		resolveTDigest, openDigest,
	},
	"qdigest_agg": {
		"(number[, weight[, accuracy]]) → qdigest(number)",
		"Is like tdigest_agg for a bigint, a real or a double, with whole weights. Ranks are off by 0.01 unless told another accuracy.",
		resolveQDigest, openDigest,
	},
	"merge": {
		"(HyperLogLog) → HyperLogLog; (tdigest) → tdigest; (qdigest(number)) → qdigest(number)",
		"Gives the sketch of all the values of the sketches.",
		resolveSketchUnion, openSketchUnion,
	},
}
