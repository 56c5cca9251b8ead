package flightsql

import (
	"github.com/apache/arrow-go/v18/arrow"
	fs "github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"shoal/catalog/store"
)

// sqlInfo answers every key that JDBC reads, in the type that it expects: older drivers fail on a missing one.
func sqlInfo(version string) map[fs.SqlInfo]any {
	const (
		fullOuterJoins = 1 << 2
		forwardOnly    = 1 << 1
		readOnly       = 1 << 1
		both, allFour  = 0b11, 0b1111
	)
	info := map[fs.SqlInfo]any{
		fs.SqlInfoFlightSqlServerName:         "Shoal",
		fs.SqlInfoFlightSqlServerVersion:      version,
		fs.SqlInfoFlightSqlServerArrowVersion: arrow.PkgVersion,
		fs.SqlInfoFlightSqlServerTransaction:  int32(fs.SqlTransactionNone),

		fs.SqlInfoIdentifierCase:       int32(fs.SqlCaseSensitivityCaseInsensitive),
		fs.SqlInfoQuotedIdentifierCase: int32(fs.SqlCaseSensitivityCaseInsensitive),
		fs.SqlInfoNullOrdering:         int32(fs.SqlNullOrderingSortAtEnd),
		fs.SqlInfoIdentifierQuoteChar:  `"`,
		fs.SqlInfoSearchStringEscape:   patternEscape,
		fs.SqlInfoExtraNameChars:       "",
		fs.SqlInfoCatalogTerm:          "catalog",
		fs.SqlInfoSchemaTerm:           "schema",
		fs.SqlInfoProcedureTerm:        "procedure",
		fs.SqlInfoKeywords:             []string{"ILIKE", "LIMIT"},
		fs.SqlInfoSupportsConvert:      map[int32][]int32{},

		fs.SqlInfoSupportedGroupBy:                              int32(both),
		fs.SqlInfoSupportedUnions:                               int32(both),
		fs.SqlInfoSupportedSubqueries:                           int32(allFour),
		fs.SqlInfoOuterJoinsSupportLevel:                        int32(fullOuterJoins),
		fs.SqlInfoSupportedResultSetTypes:                       int32(forwardOnly),
		fs.SqlInfoSupportedConcurrenciesForResultSetForwardOnly: int32(readOnly),

		fs.SqlInfoMaxCatalogNameLen: int64(store.MaxNameLength),
		fs.SqlInfoDBSchemaNameLen:   int64(store.MaxNameLength),
		fs.SqlInfoMaxTableNameLen:   int64(store.MaxNameLength),
		fs.SqlInfoMaxUsernameLen:    int64(store.MaxNameLength),
	}
	set := func(value any, keys ...fs.SqlInfo) {
		for _, key := range keys {
			info[key] = value
		}
	}
	set(true, fs.SqlInfoFlightSqlServerSql, fs.SqlInfoFlightSqlServerCancel, fs.SqlInfoDDLCatalog, fs.SqlInfoDDLSchema, fs.SqlInfoDDLTable,
		fs.SqlInfoAllTablesAreASelectable, fs.SqlInfoSupportsColumnAliasing, fs.SqlInfoNullPlusNullIsNull,
		fs.SqlInfoSupportsTableCorrelationNames, fs.SqlInfoSupportsExpressionsInOrderBy, fs.SqlInfoSupportsOrderByUnrelated,
		fs.SqlInfoSupportsLikeEscapeClause, fs.SqlInfoCatalogAtStart, fs.SqlInfoCorrelatedSubqueriesSupported, fs.SqlInfoBatchUpdatesSupported)
	set(false, fs.SqlInfoFlightSqlServerReadOnly, fs.SqlInfoFlightSqlServerSubstrait, fs.SqlInfoFlightSqlServerBulkIngestion,
		fs.SqlInfoFlightSqlServerIngestTransactionsSupported, fs.SqlInfoSupportsDifferentTableCorrelationNames,
		fs.SqlInfoSupportsNonNullableColumns, fs.SqlInfoSupportsIntegrityEnhancementFacility, fs.SqlInfoSelectForUpdateSupported,
		fs.SqlInfoStoredProceduresSupported, fs.SqlInfoMaxRowSizeIncludesBlobs, fs.SqlInfoTransactionsSupported,
		fs.SqlInfoDataDefinitionCausesTransactionCommit, fs.SqlInfoDataDefinitionsInTransactionsIgnored, fs.SqlInfoSavePointsSupported,
		fs.SqlInfoNamedParametersSupported, fs.SqlInfoLocatorsUpdateCopy, fs.SqlInfoStoredFunctionsUsingCallSyntaxSupported)
	// The functions of JDBC's {fn …} escapes, which are not translated.
	set([]string{}, fs.SqlInfoNumericFunctions, fs.SqlInfoStringFunctions, fs.SqlInfoSystemFunctions, fs.SqlInfoDateTimeFunctions)
	// Empty sets.
	set(int32(0), fs.SqlInfoSupportedGrammar, fs.SqlInfoANSI92SupportedLevel, fs.SqlInfoSchemasSupportedActions,
		fs.SqlInfoCatalogsSupportedActions, fs.SqlInfoSupportedPositionedCommands, fs.SqlInfoSupportedTransactionsIsolationlevels,
		fs.SqlInfoSupportedConcurrenciesForResultSetUnspecified, fs.SqlInfoSupportedConcurrenciesForResultSetScrollSensitive,
		fs.SqlInfoSupportedConcurrenciesForResultSetScrollInsensitive)
	// No limit, and no isolation.
	set(int64(0), fs.SqlInfoMaxBinaryLiteralLen, fs.SqlInfoMaxCharLiteralLen, fs.SqlInfoMaxColumnNameLen, fs.SqlInfoMaxColumnsInGroupBy,
		fs.SqlInfoMaxColumnsInIndex, fs.SqlInfoMaxColumnsInOrderBy, fs.SqlInfoMaxColumnsInSelect, fs.SqlInfoMaxColumnsInTable,
		fs.SqlInfoMaxConnections, fs.SqlInfoMaxCursorNameLen, fs.SqlInfoMaxIndexLen, fs.SqlInfoMaxProcedureNameLen, fs.SqlInfoMaxRowSize,
		fs.SqlInfoMaxStatementLen, fs.SqlInfoMaxStatements, fs.SqlInfoMaxTablesInSelect, fs.SqlInfoDefaultTransactionIsolation)
	return info
}
