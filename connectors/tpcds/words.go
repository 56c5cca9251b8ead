package tpcds

// The domains of texts, in the form that list takes.
const (
	// categories has a line for each category, with its classes. The odd spellings are those that the benchmark's queries ask for.
	categories = `Women: dresses, fragrances, maternity, swimwear
Men: accessories, shirts, pants, sports-apparel
Children: newborn, infants, toddlers, school-uniforms
Shoes: womens, mens, kids, athletic
Music: rock, country, pop, classical
Jewelry: birdal, bracelets, consignment, costume, custom, diamonds, earings, estate, gold, jewelry boxes, loose stones, mens watch, pendants, rings, semi-precious, womens watch
Home: accent, bathroom, bedding, blinds/shades, curtains/drapes, decor, flatware, furniture, glassware, kids, lighting, mattresses, paint, rugs, tables, wallpaper
Sports: archery, athletic shoes, baseball, basketball, camping, fishing, fitness, football, golf, guns, hockey, optics, outdoor, pools, sailing, tennis
Books: arts, business, computers, cooking, entertainments, fiction, history, home repair, mystery, parenting, reference, romance, science, self-help, sports, travel
Electronics: audio, automotive, portable, camcorders, cameras, disk drives, dvd/vcr players, karoke, memory, monitors, musical, personal, scanners, stereo, televisions, wireless`

	brandSyllables = "univ, amalg, importo, exporti, edu pack, scholar, corp, brand, nameless, maxi"
	nameSyllables  = "bar, ought, able, pri, ese, anti, cally, ation, eing, n st"

	colors = `almond, antique, aquamarine, azure, beige, bisque, black, blanched, blue, blush, brown, burlywood, burnished,
		chartreuse, chiffon, chocolate, coral, cornflower, cornsilk, cream, cyan, dark, deep, dim, dodger, drab, firebrick,
		floral, forest, frosted, gainsboro, ghost, goldenrod, green, grey, honeydew, hot, indian, ivory, khaki, lace, lavender,
		lawn, lemon, light, lime, linen, magenta, maroon, medium, metallic, midnight, mint, misty, moccasin, navajo, navy, olive,
		orange, orchid, pale, papaya, peach, peru, pink, plum, powder, puff, purple, red, rose, rosy, royal, saddle, salmon, sandy,
		seashell, sienna, sky, slate, smoke, snow, spring, steel, tan, thistle, tomato, turquoise, violet, wheat, white, yellow`

	units = "Box, Bunch, Bundle, Carton, Case, Cup, Dozen, Dram, Each, Gram, Gross, Lb, N/A, Ounce, Oz, Pallet, Pound, Tbl, Ton, Tsp, Unknown"

	carriers = `UPS, FEDEX, AIRBORNE, USPS, DHL, TBS, ZHOU, ZOUROS, MSC, LATVIAN, ALLIANCE, ORIENTAL, BARIAN, BOXBUNDLES,
		GREAT EASTERN, DIAMOND, RUPEKSA, GERMA, HARMSTORF, PRIVATECARRIER`

	reasons = `Damaged in transit, Broke in use, Arrived late, Wrong product, Missing parts, Does not fit, Unwanted gift,
		Wrong color, Wrong size, Cheaper elsewhere, Not as described, Bought twice, Changed my mind, Poor quality, Warranty too short`

	regions = `NY Metro, New England, Mid Atlantic, Southeast, Gulf Coast, Great Lakes, North Midwest, Great Plains,
		Mountain, Southwest, Pacific Northwest, California, Hawaii/Alaska`

	firstNames = `James, Mary, John, Patricia, Robert, Linda, Michael, Barbara, William, Elizabeth, David, Jennifer, Richard, Maria,
		Charles, Susan, Joseph, Margaret, Thomas, Dorothy, Daniel, Lisa, Paul, Nancy, Mark, Karen, Donald, Betty, George, Helen,
		Kenneth, Sandra, Steven, Donna, Edward, Carol, Brian, Ruth, Ronald, Sharon, Anthony, Michelle, Kevin, Laura, Jason, Sarah,
		Matthew, Kimberly, Gary, Deborah, Timothy, Jessica, Jose, Shirley, Larry, Cynthia, Jeffrey, Angela, Frank, Melissa, Scott,
		Brenda, Eric, Amy, Stephen, Anna, Andrew, Rebecca, Raymond, Virginia, Gregory, Kathleen, Joshua, Pamela, Jerry, Martha,
		Dennis, Debra, Walter, Amanda, Patrick, Stephanie, Peter, Carolyn, Harold, Christine, Douglas, Marie, Henry, Janet, Carl,
		Catherine, Arthur, Frances, Ryan, Ann, Roger, Joyce, Juan, Diane, Jack, Alice, Albert, Julie, Carlos, Heather, Luis, Teresa,
		Victor, Gloria, Martin, Evelyn, Omar, Rosa, Wei, Mei, Raj, Priya, Hiroshi, Yuki, Ahmed, Fatima, Ivan, Olga, Kwame, Amara`

	lastNames = `Smith, Johnson, Williams, Jones, Brown, Davis, Miller, Wilson, Moore, Taylor, Anderson, Thomas, Jackson, White,
		Harris, Martin, Thompson, Garcia, Martinez, Robinson, Clark, Rodriguez, Lewis, Lee, Walker, Hall, Allen, Young, Hernandez,
		King, Wright, Lopez, Hill, Scott, Green, Adams, Baker, Gonzalez, Nelson, Carter, Mitchell, Perez, Roberts, Turner, Phillips,
		Campbell, Parker, Evans, Edwards, Collins, Stewart, Sanchez, Morris, Rogers, Reed, Cook, Morgan, Bell, Murphy, Bailey,
		Rivera, Cooper, Richardson, Cox, Howard, Ward, Torres, Peterson, Gray, Ramirez, James, Watson, Brooks, Kelly, Sanders,
		Price, Bennett, Wood, Barnes, Ross, Henderson, Coleman, Jenkins, Perry, Powell, Long, Patterson, Hughes, Flores, Washington,
		Butler, Simmons, Foster, Bryant, Alexander, Russell, Griffin, Diaz, Hayes, Myers, Ford, Hamilton, Graham, Sullivan, Wallace,
		Woods, Cole, West, Jordan, Owens, Reynolds, Fisher, Ellis, Harrison, Gibson, Cruz, Marshall, Ortiz, Gomez, Murray, Freeman,
		Wells, Webb, Simpson, Stevens, Tucker, Porter, Hunter, Hicks, Nguyen, Kim, Chen, Patel, Singh, Tanaka, Cohen, Okafor, Novak`

	countries = `ALGERIA, ARGENTINA, AUSTRALIA, AUSTRIA, BANGLADESH, BELGIUM, BOLIVIA, BRAZIL, BULGARIA, CAMBODIA, CAMEROON, CANADA,
		CHILE, CHINA, COLOMBIA, COSTA RICA, CROATIA, CUBA, DENMARK, ECUADOR, EGYPT, EL SALVADOR, ESTONIA, ETHIOPIA, FIJI, FINLAND,
		FRANCE, GERMANY, GHANA, GREECE, GUATEMALA, HAITI, HONDURAS, HUNGARY, ICELAND, INDIA, INDONESIA, IRAQ, IRELAND, ISRAEL, ITALY,
		JAMAICA, JAPAN, JORDAN, KENYA, LATVIA, LEBANON, MALAYSIA, MALI, MEXICO, MONGOLIA, MOROCCO, NEPAL, NETHERLANDS, NEW ZEALAND,
		NIGERIA, NORWAY, PAKISTAN, PANAMA, PERU, PHILIPPINES, POLAND, PORTUGAL, ROMANIA, SENEGAL, SINGAPORE, SOUTH AFRICA, SPAIN,
		SRI LANKA, SWEDEN, SWITZERLAND, THAILAND, TUNISIA, UGANDA, UKRAINE, UNITED KINGDOM, UNITED STATES, URUGUAY, VIET NAM, ZAMBIA`

	streetNames = `Main, Oak, Park, Maple, Elm, Lake, Hill, Washington, Pine, Cedar, Walnut, Sunset, Church, River, Spring, Ridge,
		First, Second, Third, Fourth, Fifth, Lincoln, Jackson, Willow, Mill, Forest, Center, Highland, Meadow, Cherry, Chestnut,
		Railroad, College, Valley, Hickory, Dogwood, Birch, Spruce, Sycamore, Laurel, North, South, East, West, View, Locust`

	streetTypes = "Street, ST, Avenue, Ave, Boulevard, Blvd, Road, RD, Parkway, Pkwy, Way, Wy, Drive, Dr., Circle, Cir., Lane, Ln, Court, Ct."

	cities = `Midway, Fairview, Oak Grove, Five Points, Pleasant Hill, Riverside, Centerville, Mount Pleasant, Oakland, Liberty,
		Union, Salem, Greenwood, Edgewood, Franklin, Springfield, Georgetown, Glendale, Lakeview, Lakeside, Shiloh, Bethel, Concord,
		Clinton, Marion, Greenville, Newport, Hopewell, Highland, Woodland, Antioch, Friendship, Harmony, Spring Hill, Pine Grove,
		Walnut Grove, Cedar Grove, Mount Zion, Mount Olive, New Hope, Oakdale, Ashland, Arlington, Bridgeport, Buena Vista, Clifton,
		Enterprise, Fairfield, Farmington, Florence, Forest Hills, Glenwood, Hamilton, Hillcrest, Jackson, Jamestown, Kingston,
		Lebanon, Lincoln, Macedonia, Madison, Maple Grove, Milton, Newtown, Oakwood, Plainview, Providence, Red Hill, Riverdale,
		Shady Grove, Springdale, Stringtown, Summit, Sunnyside, Unionville, Waterloo, White Oak, Wildwood, Wilson, Woodville`

	// counties has a line for each state: its offset from GMT, the first digit of its ZIP codes, and some of its counties.
	counties = `TN -5 3 Williamson, Knox, Hamilton, Sullivan, Blount, Greene
GA -5 3 Fulton, Cobb, Chatham, Walker, Jefferson, Barrow, Clarke, Glynn, Hall, Bibb
TX -6 7 Harris, Dallas, Travis, Bexar, Tarrant, Lubbock, Orange, Jefferson, Nueces, Webb, Brazos, Potter, Midland, Hays
OH -5 4 Franklin, Cuyahoga, Summit, Lucas, Richland, Stark
NY -5 1 Bronx, Kings, Erie, Monroe, Orange
LA -6 7 Franklin Parish, Caddo Parish, Orleans Parish, Acadia Parish
CA -8 9 Orange, Alameda, Fresno, Kern, Marin
AK -9 9 Denali Borough, Kodiak Island Borough
AL -6 3 Mobile, Jefferson, Baldwin, Shelby
AR -6 7 Pulaski, Benton, Garland, Saline
AZ -7 8 Maricopa, Pima
CO -7 8 Boulder, Mesa, Larimer, Pueblo
CT -5 0 Hartford, Fairfield
DE -5 1 Kent
FL -5 3 Orange, Broward, Duval, Leon
HI -10 9 Maui
IA -6 5 Polk, Linn, Story, Scott, Dubuque, Wapello
ID -7 8 Ada, Canyon, Bannock
IL -6 6 Cook, Lake, Will, Peoria, Kane, Champaign
IN -5 4 Marion, Rush, La Porte, Allen, Vigo, Monroe
KS -6 6 Sedgwick, Rush, Shawnee, Riley, Reno, Finney
KY -5 4 Fayette, Jefferson, Kenton, Boone, Pike, Harlan, Hardin
MA -5 0 Suffolk, Essex
MD -5 2 Howard, Frederick
ME -5 0 Cumberland, Penobscot
MI -5 4 Wayne, Kent, Ingham, Luce, Huron
MN -6 5 Hennepin, Ramsey, Olmsted, Stearns, Dakota
MO -6 6 Jackson, Boone, Greene, Clay, Cole, Jasper
MS -6 3 Hinds, Harrison, Lee, Rankin, Forrest
MT -7 5 Toole, Gallatin, Missoula, Cascade
NC -5 2 Wake, Durham, Guilford, Buncombe, Mecklenburg, Dare
ND -6 5 Cass, Burleigh, Ward
NE -6 6 Douglas, Lancaster, Sarpy, Hall, Buffalo
NH -5 0 Merrimack
NJ -5 0 Bergen, Mercer
NM -7 8 Dona Ana, Taos, Bernalillo
NV -8 8 Clark, Washoe
OK -6 7 Tulsa, Cleveland, Payne, Comanche
OR -8 9 Multnomah, Lane, Deschutes
PA -5 1 Allegheny, Bucks, Lancaster, Erie
RI -5 0 Providence
SC -5 2 Charleston, Richland, Horry
SD -6 5 Minnehaha, Brookings, Brown, Yankton
UT -7 8 Salt Lake, Cache
VA -5 2 Fairfax, Henrico, Loudoun, Albemarle, Roanoke, Augusta, Wise
VT -5 0 Chittenden
WA -8 9 King, Pierce, Spokane
WI -6 5 Dane, Milwaukee, Brown, Racine
WV -5 2 Kanawha, Cabell, Wood
WY -7 8 Laramie, Teton`

	proseWords = `able, about, account, across, almost, always, annual, answer, basic, become, before, better, bright, build, careful,
		carry, central, change, clear, common, company, country, daily, design, detail, different, direct, early, easy, enough, even,
		example, family, field, final, follow, formal, friend, future, general, good, great, group, happy, heavy, history, house,
		idea, important, include, keep, large, later, level, light, local, long, major, market, matter, modern, national, natural,
		never, new, normal, offer, often, open, order, other, paper, people, perhaps, place, plain, point, popular, public, quick,
		quiet, rather, ready, real, reason, remain, result, right, round, season, serve, should, simple, small, social, special,
		still, strong, system, table, things, together, under, useful, usual, value, water, whole, wide, within, world, years, young`
)
