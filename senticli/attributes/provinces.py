"""China's province-level regions: GB/T 2260 code, English name, and other names for them.

The other names are traditional spellings, then the prefecture-level cities and the county-level
cities that profiles often give alone. A name that two provinces share is left out.
"""

PROVINCES: dict[str, tuple[int, str, str]] = {
    "北京": (11, "Beijing", "Peking"),
    "天津": (12, "Tianjin", ""),
    "河北": (
        *(13, "Hebei"),
        "石家庄 唐山 秦皇岛 邯郸 邢台 保定 张家口 承德 沧州 廊坊 衡水 雄安 三河 Shijiazhuang",
    ),
    "山西": (14, "Shanxi", "太原 大同 阳泉 长治 晋城 朔州 晋中 运城 忻州 临汾 吕梁 Taiyuan"),
    "内蒙古": (
        *(15, "Inner Mongolia"),
        "內蒙古 内蒙 呼和浩特 包头 乌海 赤峰 通辽 鄂尔多斯 呼伦贝尔 巴彦淖尔 乌兰察布 兴安盟 "
        "锡林郭勒 阿拉善 Neimenggu Hohhot",
    ),
    "辽宁": (
        *(21, "Liaoning"),
        "遼寧 沈阳 大连 鞍山 抚顺 本溪 丹东 锦州 营口 阜新 辽阳 盘锦 铁岭 朝阳市 葫芦岛 "
        "Shenyang Dalian",
    ),
    "吉林": (22, "Jilin", "长春 四平 辽源 通化 白山 松原 白城 延边 延吉 Changchun"),
    "黑龙江": (
        *(23, "Heilongjiang"),
        "黑龍江 哈尔滨 齐齐哈尔 鸡西 鹤岗 双鸭山 大庆 伊春 佳木斯 七台河 牡丹江 黑河 绥化 "
        "大兴安岭 Harbin",
    ),
    "上海": (31, "Shanghai", ""),
    "江苏": (
        *(32, "Jiangsu"),
        "江蘇 南京 无锡 徐州 常州 苏州 南通 连云港 淮安 盐城 扬州 镇江 泰州 宿迁 昆山 张家港 "
        "常熟 江阴 吴江 宜兴 太仓 Nanjing Suzhou Wuxi",
    ),
    "浙江": (
        *(33, "Zhejiang"),
        "杭州 宁波 温州 嘉兴 湖州 绍兴 金华 衢州 舟山 台州 丽水 义乌 慈溪 余姚 海宁 诸暨 温岭 "
        "Hangzhou Ningbo Wenzhou",
    ),
    "安徽": (
        *(34, "Anhui"),
        "合肥 芜湖 蚌埠 淮南 马鞍山 淮北 铜陵 安庆 黄山 滁州 阜阳 宿州 六安 亳州 池州 宣城 "
        "巢湖 Hefei",
    ),
    "福建": (35, "Fujian", "福州 厦门 莆田 三明 泉州 漳州 南平 龙岩 宁德 晋江 福清 Fuzhou Xiamen"),
    "江西": (36, "Jiangxi", "南昌 景德镇 萍乡 九江 新余 鹰潭 赣州 吉安 宜春 抚州 上饶 Nanchang"),
    "山东": (
        *(37, "Shandong"),
        "山東 济南 青岛 淄博 枣庄 东营 烟台 潍坊 济宁 泰安 威海 日照 莱芜 临沂 德州 聊城 滨州 "
        "菏泽 Jinan Qingdao",
    ),
    "河南": (
        *(41, "Henan"),
        "郑州 开封 洛阳 平顶山 安阳 鹤壁 新乡 焦作 濮阳 许昌 漯河 三门峡 南阳 商丘 信阳 周口 "
        "驻马店 济源 Zhengzhou",
    ),
    "湖北": (
        *(42, "Hubei"),
        "武汉 黄石 十堰 宜昌 襄阳 襄樊 鄂州 荆门 孝感 荆州 黄冈 咸宁 随州 恩施 仙桃 潜江 天门 "
        "神农架 Wuhan",
    ),
    "湖南": (
        *(43, "Hunan"),
        "长沙 株洲 湘潭 衡阳 邵阳 岳阳 常德 张家界 益阳 郴州 永州 怀化 娄底 湘西 浏阳 Changsha",
    ),
    "广东": (
        *(44, "Guangdong"),
        "廣東 廣州 广州 韶关 深圳 珠海 汕头 佛山 江门 湛江 茂名 肇庆 惠州 梅州 汕尾 河源 阳江 清远 "
        "东莞 中山 潮州 揭阳 云浮 顺德 从化 增城 Guangzhou Shenzhen Dongguan Foshan Zhuhai",
    ),
    "广西": (
        *(45, "Guangxi"),
        "廣西 南宁 柳州 桂林 梧州 北海 防城港 钦州 贵港 玉林 百色 贺州 河池 来宾 崇左 "
        "Nanning Guilin",
    ),
    "海南": (46, "Hainan", "海口 三亚 三沙 儋州 琼海 文昌 万宁 Haikou Sanya"),
    "重庆": (50, "Chongqing", "重慶"),
    "四川": (
        *(51, "Sichuan"),
        "成都 自贡 攀枝花 泸州 德阳 绵阳 广元 遂宁 内江 乐山 南充 眉山 宜宾 广安 达州 雅安 巴中 "
        "资阳 阿坝 甘孜 凉山 西昌 Chengdu",
    ),
    "贵州": (52, "Guizhou", "貴州 贵阳 六盘水 遵义 安顺 毕节 铜仁 黔西南 黔东南 黔南 Guiyang"),
    "云南": (
        *(53, "Yunnan"),
        "雲南 昆明 曲靖 玉溪 保山 昭通 丽江 普洱 临沧 楚雄 红河 文山 西双版纳 大理 德宏 怒江 "
        "迪庆 Kunming",
    ),
    "西藏": (54, "Tibet", "拉萨 日喀则 昌都 林芝 山南 那曲 阿里地区 Xizang Lhasa"),
    "陕西": (
        *(61, "Shaanxi"),
        "陝西 西安 铜川 宝鸡 咸阳 渭南 延安 汉中 榆林 安康 商洛 Xi'an Xian",
    ),
    "甘肃": (
        *(62, "Gansu"),
        "甘肅 兰州 嘉峪关 金昌 白银 天水 武威 张掖 平凉 酒泉 庆阳 定西 陇南 临夏 甘南 Lanzhou",
    ),
    "青海": (63, "Qinghai", "西宁 海东 海北 黄南 海南州 果洛 玉树 海西 格尔木 Xining"),
    "宁夏": (64, "Ningxia", "寧夏 银川 石嘴山 吴忠 固原 中卫 Yinchuan"),
    "新疆": (
        *(65, "Xinjiang"),
        "乌鲁木齐 克拉玛依 吐鲁番 哈密 昌吉 博尔塔拉 巴音郭楞 阿克苏 克孜勒苏 喀什 和田 伊犁 "
        "塔城 阿勒泰 石河子 库尔勒 Urumqi",
    ),
    "台湾": (71, "Taiwan", "臺灣 台灣 台北 臺北 新北 台中 台南 高雄 桃园 基隆 新竹 Taipei"),
    "香港": (81, "Hong Kong", "Hongkong"),
    "澳门": (82, "Macao", "澳門 Macau"),
}
